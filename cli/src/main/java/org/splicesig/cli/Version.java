package org.splicesig.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import org.splicesig.keys.Algorithm;
import picocli.CommandLine.IVersionProvider;

/** What {@code --version} prints. */
final class Version implements IVersionProvider {
  @Override
  public String[] getVersion() throws IOException {
    try (InputStream version = Version.class.getResourceAsStream("version.txt")) {
      return new String[] {
        "splicesig " + new String(version.readAllBytes(), UTF_8).strip(),
        "Java " + Runtime.version() + ", Ed25519 on " + Algorithm.ED25519.provider()
      };
    }
  }
}
