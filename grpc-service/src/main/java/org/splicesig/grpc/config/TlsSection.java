package org.splicesig.grpc.config;

import java.io.IOException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.splicesig.grpc.server.ServiceSettings;

/** Reads the server's certificate and key and its clients' authorities, and checks their dates. */
final class TlsSection {
  private static final Duration SOON = Duration.ofDays(14);

  private TlsSection() {}

  /** On a fault, the server keeps its last certificate and key but trusts no unreadable CA. */
  static ServiceSettings.@Nullable Tls read(ConfigSection top, ConfigLoad configLoad)
      throws IOException {
    ConfigValue value = top.find("tls");
    if (value == null) {
      return null;
    }
    ServiceSettings running = configLoad.running();
    ServiceSettings.Tls last = running == null ? null : running.tls();
    ConfigSection tls = configLoad.orNull(() -> value.section("certificate", "key", "client_ca"));
    if (tls == null) {
      return last == null ? null : last.trusting(List.of());
    }
    ServiceSettings.Tls identity = configLoad.orNull(() -> identity(tls, configLoad));
    if (identity == null) {
      identity = last;
    }
    List<X509Certificate> authorities =
        configLoad.orElse(List.of(), () -> authorities(top, tls.find("client_ca"), configLoad));
    return identity == null ? null : identity.trusting(authorities);
  }

  private static ServiceSettings.Tls identity(ConfigSection tls, ConfigLoad configLoad)
      throws ConfigException {
    ConfigValue certificate = tls.require("certificate");
    ConfigValue keyFile = tls.require("key");
    List<X509Certificate> chain =
        certificate.read(file -> TlsPem.certificates(file, configLoad.sources));
    X509Certificate own = chain.get(0);
    Instant start = own.getNotBefore().toInstant();
    Instant end = own.getNotAfter().toInstant();
    if (configLoad.now.isAfter(end)) {
      throw certificate.refuse("the certificate expired at " + end);
    }
    if (configLoad.now.isBefore(start)) {
      configLoad.staleAfter(start);
      throw certificate.refuse("the certificate is not valid until " + start);
    }
    if (configLoad.now.plus(SOON).isAfter(end)) {
      configLoad.warnings.add(certificate.about("the certificate expires at " + end));
    }
    PrivateKey key = keyFile.readSecret(file -> TlsPem.privateKey(file, own, configLoad.sources));
    configLoad.expectPrivate(keyFile.path());
    return new ServiceSettings.Tls(chain, key, List.of());
  }

  private static List<X509Certificate> authorities(
      ConfigSection top, @Nullable ConfigValue clientCa, ConfigLoad configLoad)
      throws ConfigException {
    if (clientCa == null) {
      return List.of();
    }
    if (top.find("clients") == null) {
      throw clientCa.refuse(
          "needs 'clients', or anybody could still call\nList each client's certificate names.");
    }
    List<X509Certificate> all =
        clientCa.read(file -> TlsPem.certificates(file, configLoad.sources));
    // The JDK does not look at a trust anchor's dates.
    List<X509Certificate> live =
        all.stream().filter(ca -> !configLoad.now.isAfter(ca.getNotAfter().toInstant())).toList();
    if (live.isEmpty()) {
      throw clientCa.refuse("every authority in it has expired");
    }
    if (live.size() < all.size()) {
      configLoad.warnings.add(
          clientCa.about("holds an authority that has expired, and is ignored"));
    }
    live.forEach(ca -> configLoad.staleAfter(ca.getNotAfter().toInstant()));
    return live;
  }
}
