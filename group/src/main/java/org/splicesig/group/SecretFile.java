package org.splicesig.group;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.function.Supplier;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.io.DurableFiles;
import org.splicesig.internal.keyfile.FileKind;
import org.splicesig.internal.keyfile.FramedFile;
import org.splicesig.internal.keyfile.PassphraseBox;
import org.splicesig.keys.KeyFormatException;

/**
 * One kind of text file that holds secret bytes: owner-only, versioned, checksummed, and encrypted
 * if it has a passphrase. Thread-safe. The caller must wipe payloads and passphrases.
 *
 * <pre>
 * splicesig KIND v1
 * encryption none
 * BASE64 of the payload or its box, and then of a checksum
 * end
 * </pre>
 *
 * <p>The checksum also covers the first two lines. It tells damage from a wrong passphrase, and is
 * no defence against someone who can write the file.
 *
 * @param kind is written in the file, so that no file passes for another
 * @param remedy a line on where to get such a file, for a user who gave something else
 */
public record SecretFile(FileKind kind, String remedy) {
  /** The largest payload, which keeps the text within what a key file may hold. */
  static final int MAX_PAYLOAD_BYTES = 512 * 1024;

  private static final String PLAIN = "encryption none";
  private static final String ENCRYPTED = "encryption pbkdf2-sha256 aes-256-gcm";
  private static final int CHECKSUM_BYTES = 32;

  /**
   * Creates and syncs a new file, or leaves none.
   *
   * @throws FileAlreadyExistsException if the path exists, even as a link
   * @throws IllegalArgumentException if the passphrase is empty or the payload too long
   */
  public void create(Path file, byte[] payload, char @Nullable [] passphrase) throws IOException {
    DurableFiles.createOwnerOnly(file, encode(payload, passphrase));
  }

  /** Returns the payload of a file's content, asking for its passphrase only if it has one. */
  public byte[] open(byte[] content, Supplier<char @Nullable []> passphrase)
      throws KeyFormatException {
    List<String> lines =
        new FramedFile(content)
            .body(kind, remedy).stream().map(line -> String.join(" ", line.words())).toList();
    if (lines.isEmpty() || !List.of(PLAIN, ENCRYPTED).contains(lines.get(0))) {
      throw FramedFile.damaged(kind);
    }
    byte[] preamble = preamble(lines.get(0));
    byte[] body = checked(preamble, String.join("", lines.subList(1, lines.size())));
    return lines.get(0).equals(PLAIN)
        ? body
        : PassphraseBox.unlock(kind.name(), body, preamble, passphrase);
  }

  private byte[] encode(byte[] payload, char @Nullable [] passphrase) throws KeyFormatException {
    if (passphrase != null && passphrase.length == 0) {
      throw new IllegalArgumentException("the passphrase is empty");
    }
    if (payload.length > MAX_PAYLOAD_BYTES) {
      throw new IllegalArgumentException("a secret has at most 512 KiB");
    }
    String encryption = passphrase == null ? PLAIN : ENCRYPTED;
    byte[] preamble = preamble(encryption);
    byte[] body = passphrase == null ? payload : PassphraseBox.lock(payload, preamble, passphrase);
    String base64 =
        Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(withChecksum(preamble, body));
    return FramedFile.frame(kind, encryption + "\n" + base64 + "\n").getBytes(US_ASCII);
  }

  private byte[] checked(byte[] preamble, String base64) throws KeyFormatException {
    byte[] data;
    try {
      data = Base64.getDecoder().decode(base64);
    } catch (IllegalArgumentException e) {
      throw FramedFile.damaged(kind);
    }
    byte[] body = Arrays.copyOf(data, Math.max(0, data.length - CHECKSUM_BYTES));
    if (!Arrays.equals(data, withChecksum(preamble, body))) {
      throw FramedFile.damaged(kind);
    }
    return body;
  }

  private byte[] preamble(String encryption) {
    return (FramedFile.header(kind) + "\n" + encryption + "\n").getBytes(US_ASCII);
  }

  private static byte[] withChecksum(byte[] preamble, byte[] body) {
    byte[] data = Arrays.copyOf(body, body.length + CHECKSUM_BYTES);
    SHA256Digest digest = new SHA256Digest();
    digest.update(preamble, 0, preamble.length);
    digest.update(body, 0, body.length);
    digest.doFinal(data, body.length);
    return data;
  }
}
