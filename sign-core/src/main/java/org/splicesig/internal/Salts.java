package org.splicesig.internal;

import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Draws salts from AES-256 in counter mode, since SecureRandom would cost more than a message's
 * hashes. Each fill has a new key from SecureRandom. It also expands a bundle's seeds. Not
 * thread-safe.
 */
public final class Salts {
  private static final int PIECE = 1024;
  private static final byte[] ZEROS = new byte[PIECE];

  private static final SecureRandom RANDOM = new SecureRandom();
  private static final ThreadLocal<Salts> OF_THREAD = ThreadLocal.withInitial(Salts::new);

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

  public static Salts ofThread() {
    return OF_THREAD.get();
  }

  /** Writes the first salts of the 16-byte seed at {@code seed[from]} at {@code out[at]}. */
  public void expand(byte[] seed, int from, int count, byte[] out, int at) {
    keyStream(
        new SecretKeySpec(seed, from, Format.SALT_BYTES, "AES"),
        out,
        at,
        count * Format.SALT_BYTES);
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
    RANDOM.nextBytes(key);
    try {
      keyStream(new SecretKeySpec(key, "AES"), out, 0, out.length);
    } finally {
      Arrays.fill(key, (byte) 0);
    }
  }

  private void keyStream(SecretKeySpec key, byte[] out, int at, int bytes) {
    try {
      aes.init(Cipher.ENCRYPT_MODE, key, new IvParameterSpec(ZEROS, 0, 16));
      // In pieces, so that the JIT soon compiles the caller of its AES intrinsic.
      for (int done = 0; done < bytes; done += PIECE) {
        int length = Math.min(PIECE, bytes - done);
        if (aes.update(ZEROS, 0, length, out, at + done) != length) {
          throw new IllegalStateException("the AES provider holds back its output");
        }
      }
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("AES failed", e);
    }
  }
}
