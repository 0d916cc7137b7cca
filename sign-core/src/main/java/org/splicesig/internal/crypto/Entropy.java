package org.splicesig.internal.crypto;

import java.security.SecureRandom;

/** The source of random bytes for keys, seals and key files. */
public final class Entropy {
  static final SecureRandom RANDOM = new SecureRandom();

  private Entropy() {}

  public static byte[] bytes(int count) {
    byte[] bytes = new byte[count];
    RANDOM.nextBytes(bytes);
    return bytes;
  }
}
