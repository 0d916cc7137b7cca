package org.splicesig.chat;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.ProtocolException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.TrustedKey;

/** A server's published keys, one a line: the key in base64, its period, and its status. */
final class PublishedKeys {
  private PublishedKeys() {}

  static byte[] encode(List<TrustedKey> keys) {
    StringBuilder text = new StringBuilder();
    for (TrustedKey key : keys) {
      text.append(
          "%s %s %s %s\n"
              .formatted(
                  Base64.getEncoder().encodeToString(key.key().encoded()),
                  key.notBefore(),
                  key.notAfter(),
                  key.revoked() ? "revoked" : "good"));
    }
    return text.toString().getBytes(US_ASCII);
  }

  /** Fails on any damage: skipping a line would get that key's genuine posts rejected. */
  static List<TrustedKey> decode(byte[] bytes) throws IOException {
    List<TrustedKey> keys = new ArrayList<>();
    for (String line : new String(bytes, US_ASCII).lines().toList()) {
      String[] fields = line.split(" ", -1);
      if (fields.length != 4 || !fields[3].matches("good|revoked")) {
        throw new ProtocolException("not a list of keys");
      }
      keys.add(
          new TrustedKey(
              KeyFiles.parseVerifyingKey(Base64.getDecoder().decode(fields[0])),
              Instant.parse(fields[1]),
              Instant.parse(fields[2]),
              fields[3].equals("revoked")));
    }
    return keys;
  }
}
