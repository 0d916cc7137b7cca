package org.splicesig.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import org.splicesig.cosign.Roster;
import org.splicesig.keys.Algorithm;

/** The text of {@code --version}. It is slow to compute, so it is no picocli provider. */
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
