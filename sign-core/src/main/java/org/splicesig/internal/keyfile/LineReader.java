package org.splicesig.internal.keyfile;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.splicesig.internal.crypto.Ed25519Keys;
import org.splicesig.keys.KeyFormatException;

/** Reads the keys that take one line each: OpenSSH public keys and Matrix signing keys. */
final class LineReader {
  private static final Pattern SSH_TYPE = Pattern.compile("(ssh|ecdsa|sk)-[a-z0-9@.-]+");
  private static final Pattern MATRIX = Pattern.compile("ed25519 ++\\S++ ++[\\w+/=-]{20,}+");

  private LineReader() {}

  static void readAll(String text, Findings findings) throws KeyFormatException {
    for (String line : text.lines().map(String::strip).toList()) {
      if (MATRIX.matcher(line).matches()) {
        String seed = line.substring(line.lastIndexOf(' ') + 1);
        Damage.guard(
            "a Matrix signing key", () -> findings.add(Ed25519Keys.privateHalf(Text.base64(seed))));
      } else if (!line.startsWith("#")) {
        readSsh(fields(line), findings);
      }
    }
  }

  /** Options or host names may come before the type and key, and a comment after. */
  private static void readSsh(List<String> fields, Findings findings) throws KeyFormatException {
    for (int i = 1; i < fields.size(); i++) {
      String blob = fields.get(i);
      if (blob.startsWith("AAAA") && SSH_TYPE.matcher(fields.get(i - 1)).matches()) {
        if (fields.get(0).equals("@revoked")) {
          throw new KeyFormatException(
              "found an OpenSSH key that is marked @revoked\nAsk its owner for the current key");
        }
        Damage.guard(
            "an OpenSSH public key", () -> findings.add(OpenSsh.publicKey(Text.base64(blob))));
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
