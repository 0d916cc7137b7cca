package org.splicesig.internal;

import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Draws salts from AES-256 in counter mode, since SecureRandom would cost more than a message's
 * hashes. Each fill has a new key from SecureRandom. Not thread-safe.
 */
public final class Salts {
  private static final int PIECE = 1024;
  private static final byte[] ZEROS = new byte[PIECE];

  private final SecureRandom random = new SecureRandom();
  private final Cipher aes;

  /** Salts drawn in advance for small batches, which would otherwise each pay for a new AES key. */
  private final byte[] pool = new byte[4 * PIECE];

  private int used = pool.length;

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
    if (salts.length >= pool.length) {
      fill(salts);
      return salts;
    }
    if (salts.length > pool.length - used) {
      used = pool.length; // Mark the pool empty first, so that a failed fill cannot repeat salts.
      fill(pool);
      used = 0;
    }
    System.arraycopy(pool, used, salts, 0, salts.length);
    used += salts.length;
    return salts;
  }

  private void fill(byte[] out) {
    byte[] key = new byte[32];
    random.nextBytes(key);
    try {
      aes.init(
          Cipher.ENCRYPT_MODE, new SecretKeySpec(key, "AES"), new IvParameterSpec(ZEROS, 0, 16));
      // In pieces, so that the JIT soon compiles the caller of its AES intrinsic.
      for (int at = 0; at < out.length; at += PIECE) {
        int length = Math.min(PIECE, out.length - at);
        if (aes.update(ZEROS, 0, length, out, at) != length) {
          throw new IllegalStateException("the AES provider holds back its output");
        }
      }
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("AES-256 failed", e);
    } finally {
      Arrays.fill(key, (byte) 0);
    }
  }
}
