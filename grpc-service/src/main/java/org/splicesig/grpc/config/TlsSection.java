package org.splicesig.grpc.config;

import java.io.IOException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.splicesig.grpc.server.Settings;

/** Reads the server's certificate and key and its clients' authorities, and checks their dates. */
final class TlsSection {
  private static final Duration SOON = Duration.ofDays(14);

  private TlsSection() {}

  /** On a fault, the server keeps its last certificate and key but trusts no unreadable CA. */
  static Settings.@Nullable Tls read(Section top, Attempt attempt) throws IOException {
    Value value = top.find("tls");
    if (value == null) {
      return null;
    }
    Settings running = attempt.running();
    Settings.Tls last = running == null ? null : running.tls();
    Section tls = attempt.orNull(() -> value.section("certificate", "key", "client_ca"));
    if (tls == null) {
      return last == null ? null : last.trusting(List.of());
    }
    Settings.Tls identity = attempt.orNull(() -> identity(tls, attempt));
    if (identity == null) {
      identity = last;
    }
    List<X509Certificate> authorities =
        attempt.orElse(List.of(), () -> authorities(top, tls.find("client_ca"), attempt));
    return identity == null ? null : identity.trusting(authorities);
  }

  private static Settings.Tls identity(Section tls, Attempt attempt) throws ConfigException {
    Value certificate = tls.require("certificate");
    Value keyFile = tls.require("key");
    List<X509Certificate> chain = certificate.read(file -> Pem.certificates(file, attempt.sources));
    X509Certificate own = chain.get(0);
    Instant start = own.getNotBefore().toInstant();
    Instant end = own.getNotAfter().toInstant();
    if (attempt.now.isAfter(end)) {
      throw certificate.refuse("the certificate expired at " + end);
    }
    if (attempt.now.isBefore(start)) {
      attempt.staleAfter(start);
      throw certificate.refuse("the certificate is not valid until " + start);
    }
    if (attempt.now.plus(SOON).isAfter(end)) {
      attempt.warnings.add(certificate.about("the certificate expires at " + end));
    }
    PrivateKey key = keyFile.readSecret(file -> Pem.privateKey(file, own, attempt.sources));
    attempt.expectPrivate(keyFile.path());
    return new Settings.Tls(chain, key, List.of());
  }

  private static List<X509Certificate> authorities(
      Section top, @Nullable Value clientCa, Attempt attempt) throws ConfigException {
    if (clientCa == null) {
      return List.of();
    }
    if (top.find("clients") == null) {
      throw clientCa.refuse(
          "needs 'clients', or anybody could still call\nList each client's certificate names.");
    }
    List<X509Certificate> all = clientCa.read(file -> Pem.certificates(file, attempt.sources));
    // The JDK does not look at a trust anchor's dates.
    List<X509Certificate> live =
        all.stream().filter(ca -> !attempt.now.isAfter(ca.getNotAfter().toInstant())).toList();
    if (live.isEmpty()) {
      throw clientCa.refuse("every authority in it has expired");
    }
    if (live.size() < all.size()) {
      attempt.warnings.add(clientCa.about("holds an authority that has expired, and is ignored"));
    }
    live.forEach(ca -> attempt.staleAfter(ca.getNotAfter().toInstant()));
    return live;
  }
}
