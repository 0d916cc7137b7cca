package org.splicesig.grpc.addon;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.internal.io.TextInput;

/** Reads the TLS and token settings with which a group's member calls the others. */
public final class PeerSettings {
  private static final Duration SEAL_TIMEOUT = Duration.ofSeconds(10);

  private enum Transport {
    PLAIN,
    TLS
  }

  private PeerSettings() {}

  /** Reads a section's {@code peers}. */
  public static UnaryOperator<SplicesigClient> read(Config parent) throws IOException {
    Config peers = parent.section("peers", "transport", "ca", "certificate", "key", "token_file");
    if (peers.has("certificate") != peers.has("key")) {
      throw parent.refuse("peers", "needs both 'certificate' and 'key', or neither");
    }
    Path ca = watched(peers, "ca");
    Path certificate = watched(peers, "certificate");
    Path key = peers.has("key") ? peers.privateKey("key", content -> peers.path("key")) : null;
    boolean implied = ca != null || certificate != null;
    boolean tls =
        peers.choice("transport", implied ? Transport.TLS : Transport.PLAIN) == Transport.TLS;
    if (implied && !tls) {
      throw peers.refuse("transport", "must be tls, as there is a 'ca' or a 'certificate'");
    }
    String token =
        peers.has("token_file")
            ? peers.file("token_file", content -> TextInput.decode(content).strip())
            : null;
    return client -> {
      if (tls) {
        client.tls();
      }
      if (ca != null) {
        client.tls(ca);
      }
      if (certificate != null && key != null) {
        client.clientCertificate(certificate, key);
      }
      return token == null ? client : client.token(token);
    };
  }

  private static @Nullable Path watched(Config peers, String name) throws IOException {
    if (!peers.has(name)) {
      return null;
    }
    peers.file(name, content -> content.length);
    return peers.path(name);
  }

  /** Returns 80% of the seal timeout, so that a round fails first and can name the absentees. */
  public static Duration roundTimeout(Config key) throws IOException {
    return key.duration("seal_timeout", "1ms", SEAL_TIMEOUT).multipliedBy(4).dividedBy(5);
  }
}
