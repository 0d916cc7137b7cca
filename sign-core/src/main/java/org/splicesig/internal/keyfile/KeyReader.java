package org.splicesig.internal.keyfile;

import java.util.Objects;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.splicesig.keys.KeyFormatException;

/** Finds the one key in a file's content, whatever its form. */
public final class KeyReader {
  static final int MAX_BYTES = 1 << 20;

  private static final String JWK_MARK = "\"kty\"";
  private static final Pattern JSON = Pattern.compile("(\\[\\s*+)?\\{");

  private KeyReader() {}

  /** Reads the key, asking {@code supplier} at most once and wiping its answer. */
  public static FoundKey read(byte[] content, Supplier<char @Nullable []> supplier)
      throws KeyFormatException {
    return read(content, supplier, new Budget());
  }

  static FoundKey read(byte[] content, Supplier<char @Nullable []> supplier, Budget budget)
      throws KeyFormatException {
    Objects.requireNonNull(supplier, "passphrase");
    if (content.length > MAX_BYTES) {
      throw Foreign.notAKey("more than 1 MiB of data");
    }
    Findings findings = new Findings();
    try (Passphrase passphrase = new Passphrase(supplier, budget)) {
      // DER comes first, so that PEM text planted inside a certificate is never taken for its key.
      if (DerReader.looksLikeDer(content)) {
        Damage.guard("DER data", () -> new DerReader(passphrase, findings).readAll(content));
      } else {
        readText(content, passphrase, findings);
      }
    } catch (Passphrase.SupplierFailed e) {
      throw e.failure;
    }
    return findings.theKey();
  }

  private static void readText(byte[] content, Passphrase passphrase, Findings findings)
      throws KeyFormatException {
    String text = Text.decode(content);
    String rest = readJwks(text, findings);
    LineReader.readAll(new PemReader(passphrase, findings).readAll(rest), findings);
    if (findings.isEmpty()) {
      new OwnFile(content).refuseAsKey();
      byte[] decoded = bareBase64(text);
      if (!DerReader.looksLikeDer(decoded)) {
        throw Foreign.describe(content, text);
      }
      Damage.guard("base64 DER", () -> new DerReader(passphrase, findings).readAll(decoded));
    }
  }

  /** Reads the JSON in a text that has a JWK, and returns the text around it. */
  private static String readJwks(String text, Findings findings) throws KeyFormatException {
    Matcher json = JSON.matcher(text);
    int first = text.indexOf(JWK_MARK);
    if (first < 0 || !json.find()) {
      return text;
    }
    int end = text.lastIndexOf(json.group().startsWith("[") ? ']' : '}') + 1;
    // Refuse a truncated JWK, or it would be ignored as text around the other keys.
    if (first < json.start() || text.lastIndexOf(JWK_MARK) >= end) {
      throw Damage.in("a JWK");
    }
    Damage.guard("a JWK", () -> Jwk.readAll(text.substring(json.start(), end), findings));
    return text.substring(0, json.start()) + '\n' + text.substring(end);
  }

  /** Decodes a PEM body that came without its BEGIN and END lines; gives nothing for other text. */
  private static byte[] bareBase64(String text) {
    try {
      return Text.base64(text);
    } catch (IllegalArgumentException notBase64) {
      return new byte[0];
    }
  }
}
