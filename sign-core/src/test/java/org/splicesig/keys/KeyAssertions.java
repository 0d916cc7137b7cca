package org.splicesig.keys;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.function.Executable;

/** Assertions on what a key file's content gives. */
final class KeyAssertions {
  private KeyAssertions() {}

  /** The content is the private key of {@code expected}, and needs no passphrase. */
  static void assertPrivate(VerifyingKey expected, byte[] content) throws IOException {
    assertEquals(expected, KeyFiles.parseSigningKey(content, KeyAssertions::unasked).publicKey());
    assertEquals(expected, KeyFiles.parseVerifyingKey(content));
  }

  /** The content is {@code expected}, without its private key. */
  static void assertPublic(VerifyingKey expected, byte[] content) throws IOException {
    assertEquals(expected, KeyFiles.parseVerifyingKey(content, KeyAssertions::unasked));
    assertMessage("signing needs the private key", () -> KeyFiles.parseSigningKey(content));
  }

  /** The content is the private key of {@code expected}, under this passphrase and no other. */
  static void assertEncrypted(VerifyingKey expected, byte[] content, String passphrase)
      throws IOException {
    List<char[]> answers = new ArrayList<>();
    SigningKey key =
        KeyFiles.parseSigningKey(
            content,
            () -> {
              char[] answer = passphrase.toCharArray();
              answers.add(answer);
              return answer;
            });
    assertEquals(expected, key.publicKey());
    assertEquals(1, answers.size(), "times asked");
    assertArrayEquals(new char[passphrase.length()], answers.get(0), "wiped");
    assertRefused("no passphrase was given", content);
    assertMessage("wrong passphrase", () -> KeyFiles.parseVerifyingKey(content, "no"::toCharArray));
  }

  static void assertRefused(String expected, byte[] content) {
    assertMessage(expected, () -> KeyFiles.parseVerifyingKey(content));
  }

  static void assertRefused(String expected, String content) {
    assertRefused(expected, content.getBytes(UTF_8));
  }

  static void assertMessage(String expected, Executable load) {
    KeyFormatException refusal = assertThrows(KeyFormatException.class, load);
    assertTrue(refusal.getMessage().contains(expected), refusal.getMessage());
    assertFitToShow(refusal);
  }

  static void assertFitToShow(KeyFormatException refusal) {
    String message = refusal.getMessage();
    assertTrue(message.lines().count() <= 2, message);
    assertFalse(message.matches("(?s).*[A-Za-z0-9+]{24}.*"), "looks like key material");
    assertNull(refusal.getCause());
  }

  private static char[] unasked() {
    throw new AssertionError("asked for a passphrase");
  }
}
