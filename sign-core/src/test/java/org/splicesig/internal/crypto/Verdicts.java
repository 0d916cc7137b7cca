package org.splicesig.internal.crypto;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.function.Executable;
import org.splicesig.keys.KeyFormatException;

/** Assertions that hold the fastest provider and BouncyCastle to one verdict. */
final class Verdicts {
  static final byte[] DATA = "splicesig/v1\0a head".getBytes(US_ASCII);

  private Verdicts() {}

  static void assertVerdict(boolean expected, PublicHalf key, byte[] data, byte[] seal) {
    assertEquals(expected, key.verify(data, seal), "the fastest provider");
    assertEquals(expected, key.verifyPortably(data, seal), "BouncyCastle");
  }

  static void assertInvalid(String expected, Executable load) {
    String message = assertThrows(KeyFormatException.class, load).getMessage();
    assertTrue(message.contains(expected), message);
  }
}
