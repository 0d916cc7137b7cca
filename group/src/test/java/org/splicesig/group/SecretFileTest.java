package org.splicesig.group;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.splicesig.internal.io.DurableFiles;
import org.splicesig.internal.keyfile.FileKind;
import org.splicesig.keys.KeyFormatException;

class SecretFileTest {
  private static final SecretFile SHARE = new SecretFile(kind("share"), "Use a share");

  @TempDir Path dir;

  private static byte[] open(byte[] content) throws KeyFormatException {
    return SHARE.open(content, () -> fail("asked for a passphrase"));
  }

  private static void refused(String expected, byte[] content, char[] passphrase) {
    String message =
        assertThrows(KeyFormatException.class, () -> SHARE.open(content, () -> passphrase))
            .getMessage();
    assertTrue(message.contains(expected), message);
  }

  @Test
  void createsOnceAndReplacesThroughALink() throws IOException {
    Path file = dir.resolve("a");
    byte[] largest = new byte[SecretFile.MAX_PAYLOAD_BYTES];
    new Random(1).nextBytes(largest);
    SHARE.create(file, new byte[0], null);
    assertThrows(FileAlreadyExistsException.class, () -> SHARE.create(file, largest, null));
    assertArrayEquals(new byte[0], open(Files.readAllBytes(file)));
    assertEquals("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
    Path other = dir.resolve("b");
    SHARE.create(other, largest, null);
    DurableFiles.replaceOwnerOnly(
        Files.createSymbolicLink(dir.resolve("link"), file), Files.readAllBytes(other));
    assertArrayEquals(largest, open(Files.readAllBytes(file)));
    assertEquals("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
    assertEquals(3, dir.toFile().list().length);
  }

  private static FileKind kind(String word) {
    return new FileKind(word, 1, "a " + word + " file", "", null);
  }

  @Test
  void survivesEditorsButNoDamage() throws IOException {
    byte[] payload = {1, 2, 3, 4};
    SHARE.create(dir.resolve("a"), payload, null);
    String text = Files.readString(dir.resolve("a"));
    assertArrayEquals(payload, open(("# mine\n" + text).replace("\n", " \r\n").getBytes(UTF_16)));
    for (int i = 0; i < text.length() - 1; i++) {
      byte[] changed = text.getBytes(US_ASCII);
      byte[] cut = Arrays.copyOf(changed, i);
      changed[i] ^= 1;
      assertThrows(KeyFormatException.class, () -> open(changed));
      assertThrows(KeyFormatException.class, () -> open(cut));
    }
    refused("in format v2", text.replace("share v1", "share v2").getBytes(US_ASCII), null);
    byte[] relabelled = text.replace("share", "other").getBytes(US_ASCII);
    assertThrows(
        KeyFormatException.class,
        () -> new SecretFile(kind("other"), "").open(relabelled, () -> null));
  }

  @Test
  void tellsAWrongPassphraseFromDamage() throws IOException {
    Path file = dir.resolve("a");
    byte[] zeros = new byte[48];
    assertThrows(IllegalArgumentException.class, () -> SHARE.create(file, zeros, new char[0]));
    SHARE.create(file, zeros, "right".toCharArray());
    byte[] content = Files.readAllBytes(file);
    assertFalse(Files.readString(file).contains("AAAAAAAA"));
    char[] answer = "right".toCharArray();
    assertArrayEquals(zeros, SHARE.open(content, () -> answer));
    assertArrayEquals(new char[5], answer);
    refused("no passphrase was given", content, null);
    refused("wrong passphrase", content, "wrong".toCharArray());
    content[content.length - 20] ^= 1;
    refused("damaged or cut short", content, "right".toCharArray());
  }
}
