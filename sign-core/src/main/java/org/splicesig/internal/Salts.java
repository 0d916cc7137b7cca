package org.splicesig.internal;

import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Draws salts from AES-256 in counter mode, since SecureRandom would cost more than a message's
 * hashes. Each refill has a new key from SecureRandom. Not thread-safe.
 */
public final class Salts {
  private static final byte[] ZEROS = new byte[1 << 16];
  private static final int PIECE = 1024;

  private final SecureRandom random = new SecureRandom();
  private final Cipher aes;

  /** Doubles at each refill, so that a quiet queue stays small. */
  private byte[] pool = {};

  private int used;

  public Salts() {
    try {
      aes = Cipher.getInstance("AES/CTR/NoPadding");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("this Java has no AES in counter mode", e);
    }
  }

  /** Returns fresh salts, end to end. */
  public byte[] draw(int count) {
    byte[] salts = new byte[count * Format.SALT_BYTES];
    for (int at = 0; at < salts.length; ) {
      if (used == pool.length) {
        refill();
      }
      int length = Math.min(salts.length - at, pool.length - used);
      System.arraycopy(pool, used, salts, at, length);
      used += length;
      at += length;
    }
    return salts;
  }

  private void refill() {
    if (pool.length < ZEROS.length) {
      pool = new byte[Math.max(PIECE, 2 * pool.length)];
      used = pool.length; // Or a failure below would leave its zeros to be drawn.
    }
    byte[] key = new byte[32];
    random.nextBytes(key);
    try {
      aes.init(
          Cipher.ENCRYPT_MODE, new SecretKeySpec(key, "AES"), new IvParameterSpec(ZEROS, 0, 16));
      // In pieces, so that the JIT soon compiles the caller of its AES intrinsic.
      for (int at = 0; at < pool.length; at += PIECE) {
        if (aes.update(ZEROS, 0, PIECE, pool, at) != PIECE) {
          throw new IllegalStateException("the AES provider holds back its output");
        }
      }
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("AES-256 failed", e);
    } finally {
      Arrays.fill(key, (byte) 0);
    }
    used = 0;
  }
}
