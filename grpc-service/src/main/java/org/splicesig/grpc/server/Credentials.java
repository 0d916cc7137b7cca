package org.splicesig.grpc.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.Attributes;
import io.grpc.Grpc;
import io.grpc.Metadata;
import java.net.URI;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.naming.ldap.Rdn;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;
import org.splicesig.Message;
import org.splicesig.grpc.wire.Wire;

/**
 * What a call presented, kept so that each frame of a long stream can be authenticated afresh.
 *
 * @param tokenSha256 null if there was no authorization header
 * @param chain the client's certificate, whose key the handshake has proved, and its issuers
 */
record Credentials(@Nullable String tokenSha256, List<X509Certificate> chain) {
  private static final String SCHEME = "Bearer ";
  private static final int DNS_NAME = 2;
  private static final int URI = 6;

  static Credentials of(Metadata headers, Attributes transport) {
    String header = headers.get(Wire.AUTHORIZATION);
    if (header == null) {
      return new Credentials(null, chain(transport.get(Grpc.TRANSPORT_ATTR_SSL_SESSION)));
    }
    // With a token, ignore the certificate: it may belong to a proxy that terminates TLS.
    boolean bearer = header.regionMatches(true, 0, SCHEME, 0, SCHEME.length());
    String token = bearer ? header.substring(SCHEME.length()).strip() : "";
    return new Credentials(token.isEmpty() ? "" : sha256(token), List.of());
  }

  static String sha256(String token) {
    return HexFormat.of().formatHex(Message.of(token.getBytes(UTF_8)).digest());
  }

  private static List<X509Certificate> chain(@Nullable SSLSession session) {
    try {
      return session == null
          ? List.of()
          : Stream.of(session.getPeerCertificates()).map(X509Certificate.class::cast).toList();
    } catch (SSLPeerUnverifiedException none) {
      return List.of();
    }
  }

  /** Returns a certificate's DNS and URI names, or its common name if it has no other names. */
  static List<String> names(X509Certificate certificate) {
    List<String> names = new ArrayList<>();
    try {
      Collection<List<?>> alternatives = certificate.getSubjectAlternativeNames();
      if (alternatives != null) {
        for (List<?> name : alternatives) {
          if (name.get(0).equals(DNS_NAME) || name.get(0).equals(URI)) {
            names.add((String) name.get(1));
          }
        }
        return names;
      }
      for (Rdn part : new LdapName(certificate.getSubjectX500Principal().getName()).getRdns()) {
        if (part.getType().equalsIgnoreCase("CN") && part.getValue() instanceof String name) {
          names.add(name);
        }
      }
      return names;
    } catch (CertificateParsingException | InvalidNameException e) {
      return List.of();
    }
  }

  @Override
  public String toString() {
    return "credentials";
  }
}
