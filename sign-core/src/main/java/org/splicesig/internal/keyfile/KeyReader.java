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
    return read(content, supplier, new KdfBudget());
  }

  static FoundKey read(byte[] content, Supplier<char @Nullable []> supplier, KdfBudget budget)
      throws KeyFormatException {
    Objects.requireNonNull(supplier, "passphrase");
    if (content.length > MAX_BYTES) {
      throw UnusableFiles.notAKey("more than 1 MiB of data");
    }
    KeyCollector collector = new KeyCollector();
    try (Passphrase passphrase = new Passphrase(supplier, budget)) {
      // DER comes first, so that PEM text planted inside a certificate is never taken for its key.
      if (DerReader.looksLikeDer(content)) {
        DamagedFiles.guard("DER data", () -> new DerReader(passphrase, collector).readAll(content));
      } else {
        readText(content, passphrase, collector);
      }
    } catch (Passphrase.SupplierFailed e) {
      throw e.failure;
    }
    return collector.theKey();
  }

  private static void readText(byte[] content, Passphrase passphrase, KeyCollector collector)
      throws KeyFormatException {
    new FramedFile(content).refuseAsKey(); // First, or a key in one of its comments would be read.
    String text = KeyText.decode(content);
    String rest = readJwks(text, collector);
    OneLineKeyReader.readAll(new PemReader(passphrase, collector).readAll(rest), collector);
    if (collector.isEmpty()) {
      byte[] decoded = bareBase64(text);
      if (!DerReader.looksLikeDer(decoded)) {
        throw UnusableFiles.describe(content, text);
      }
      DamagedFiles.guard("base64 DER", () -> new DerReader(passphrase, collector).readAll(decoded));
    }
  }

  /** Reads the JSON in a text that has a JWK, and returns the text around it. */
  private static String readJwks(String text, KeyCollector collector) throws KeyFormatException {
    Matcher json = JSON.matcher(text);
    int first = text.indexOf(JWK_MARK);
    if (first < 0 || !json.find()) {
      return text;
    }
    int end = text.lastIndexOf(json.group().startsWith("[") ? ']' : '}') + 1;
    // Refuse a truncated JWK, or it would be ignored as text around the other keys.
    if (first < json.start() || text.lastIndexOf(JWK_MARK) >= end) {
      throw DamagedFiles.in("a JWK");
    }
    DamagedFiles.guard("a JWK", () -> Jwk.readAll(text.substring(json.start(), end), collector));
    return text.substring(0, json.start()) + '\n' + text.substring(end);
  }

  /** Decodes a PEM body that came without its BEGIN and END lines; gives nothing for other text. */
  private static byte[] bareBase64(String text) {
    try {
      return KeyText.base64(text);
    } catch (IllegalArgumentException notBase64) {
      return new byte[0];
    }
  }
}
