package org.splicesig.internal.crypto;

import java.security.SecureRandom;

/** The source of every secret, salt and nonce that is made outside a JCA provider. */
public final class Entropy {
  static final SecureRandom RANDOM = new SecureRandom();

  private Entropy() {}

  /** Returns unpredictable bytes. */
  public static byte[] bytes(int count) {
    byte[] bytes = new byte[count];
    RANDOM.nextBytes(bytes);
    return bytes;
  }
}
