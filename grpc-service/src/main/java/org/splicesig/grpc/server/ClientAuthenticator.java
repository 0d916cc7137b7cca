package org.splicesig.grpc.server;

import io.grpc.Status;
import io.grpc.StatusException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.splicesig.TimeSource;

/** Identifies the client that made a call. Immutable. */
final class ClientAuthenticator {
  private record Holder(Caller caller, @Nullable Instant expires) {}

  final boolean open;
  final ClientCas authorities;

  /** By hash, so that the time a look-up takes says nothing about a token. */
  private final Map<String, Holder> byToken = new HashMap<>();

  private final Map<String, Caller> byCertificate = new HashMap<>();

  private ClientAuthenticator(boolean open, ClientCas authorities) {
    this.authorities = authorities;
    this.open = open;
  }

  /** Indexes the clients, or lets anybody call if null. Throws if two cannot be told apart. */
  static ClientAuthenticator of(
      @Nullable List<ServiceSettings.Client> list, ClientCas authorities) {
    ClientAuthenticator clients = new ClientAuthenticator(list == null, authorities);
    Set<String> names = new HashSet<>();
    for (ServiceSettings.Client client : list == null ? List.<ServiceSettings.Client>of() : list) {
      Caller caller = new Caller(client);
      require(!caller.name.isEmpty() && names.add(caller.name), caller, "name");
      for (ServiceSettings.Token token : client.tokens()) {
        require(
            clients.byToken.put(token.sha256(), new Holder(caller, token.expires())) == null,
            caller,
            "token");
      }
      for (String name : client.certificateNames()) {
        require(clients.byCertificate.put(name, caller) == null, caller, "certificate name");
      }
    }
    return clients;
  }

  private static void require(boolean distinct, Caller caller, String what) {
    if (!distinct) {
      throw new IllegalArgumentException(
          "client '" + caller.name + "' needs a " + what + " of its own");
    }
  }

  Caller authenticate(Credentials credentials, TimeSource time) throws StatusException {
    if (open) {
      return Caller.ANYBODY;
    }
    Instant now = Instant.ofEpochMilli(time.currentTimeMillis());
    if (credentials.tokenSha256() != null) {
      Holder holder = byToken.get(credentials.tokenSha256());
      if (holder == null) {
        throw refuse("the bearer token is not known");
      }
      if (holder.expires != null && !now.isBefore(holder.expires)) {
        throw refuse("the bearer token has expired");
      }
      return holder.caller;
    }
    if (credentials.chain().isEmpty()) {
      throw refuse("this service needs a bearer token or a client certificate");
    }
    // The handshake checked both, but a connection can outlast a certificate and its authority.
    X509Certificate certificate = credentials.chain().get(0);
    if (now.isAfter(certificate.getNotAfter().toInstant())) {
      throw refuse("the client certificate has expired");
    }
    if (!authorities.issued(credentials.chain())) {
      throw refuse("the client certificate's authority is no longer trusted");
    }
    List<Caller> callers =
        Credentials.names(certificate).stream()
            .map(byCertificate::get)
            .filter(Objects::nonNull)
            .distinct()
            .toList();
    if (callers.size() != 1) {
      throw refuse(
          "the client certificate names " + (callers.isEmpty() ? "no client" : "several clients"));
    }
    return callers.get(0);
  }

  private static StatusException refuse(String why) {
    return Status.UNAUTHENTICATED.withDescription(why).asException();
  }
}
