package org.splicesig.internal.keyfile;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.splicesig.internal.crypto.Ed25519Keys;
import org.splicesig.keys.KeyFormatException;

/** Reads the keys that take one line each: OpenSSH public keys, and Matrix keys. */
final class OneLineKeyReader {
  private static final Pattern SSH_TYPE = Pattern.compile("(ssh|ecdsa|sk)-[a-z0-9@.-]+");

  // Matrix stores a secret as "ed25519 ID SEED", and publishes its key under the name "ed25519:ID".
  private static final Pattern MATRIX_SEED = Pattern.compile("ed25519 ++\\S++ ++[\\w+/=-]{20,}+");
  private static final Pattern MATRIX_PUBLIC = Pattern.compile("ed25519:\\S++ ++[\\w+/=-]{20,}+");

  private OneLineKeyReader() {}

  static void readAll(String text, KeyCollector collector) throws KeyFormatException {
    for (String line : text.lines().map(String::strip).toList()) {
      String value = line.substring(line.lastIndexOf(' ') + 1);
      if (MATRIX_SEED.matcher(line).matches()) {
        DamagedFiles.guard(
            "a Matrix signing key", () -> collector.addMatrixSeed(KeyText.base64(value)));
      } else if (MATRIX_PUBLIC.matcher(line).matches()) {
        DamagedFiles.guard(
            "a Matrix public key",
            () -> collector.add(Ed25519Keys.publicHalf(KeyText.base64(value))));
      } else if (!line.startsWith("#")) {
        readSsh(fields(line), collector);
      }
    }
  }

  /** Options or host names may come before the type and key, and a comment after. */
  private static void readSsh(List<String> fields, KeyCollector collector)
      throws KeyFormatException {
    for (int i = 1; i < fields.size(); i++) {
      String blob = fields.get(i);
      if (blob.startsWith("AAAA") && SSH_TYPE.matcher(fields.get(i - 1)).matches()) {
        if (fields.get(0).equals("@revoked")) {
          throw new KeyFormatException(
              "found an OpenSSH key that is marked @revoked\nAsk its owner for the current key");
        }
        DamagedFiles.guard(
            "an OpenSSH public key", () -> collector.add(OpenSsh.publicKey(KeyText.base64(blob))));
      }
    }
  }

  /** Splits at spaces, except inside quotes, where an option's value may look like a key. */
  private static List<String> fields(String line) {
    List<String> fields = new ArrayList<>();
    boolean quoted = false;
    int start = 0;
    for (int i = 0; i <= line.length(); i++) {
      if (i == line.length() || (!quoted && line.charAt(i) == ' ')) {
        if (i > start) {
          fields.add(line.substring(start, i));
        }
        start = i + 1;
      } else if (line.charAt(i) == '"' && !line.startsWith("\\", i - 1)) {
        quoted = !quoted;
      }
    }
    return fields;
  }
}
