package org.splicesig.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import org.splicesig.cosign.Roster;
import org.splicesig.keys.Algorithm;

/** What {@code --version} prints. Picocli would ask a provider on every run, and this is slow. */
final class Version {
  private Version() {}

  static String describe() throws IOException {
    try (InputStream file = Version.class.getResourceAsStream("version.txt")) {
      String release = new String(file.readAllBytes(), UTF_8).strip();
      return "splicesig %s%nJava %s, Ed25519 on %s, BLS on %s"
          .formatted(release, Runtime.version(), Algorithm.ED25519.provider(), Roster.provider());
    }
  }
}
