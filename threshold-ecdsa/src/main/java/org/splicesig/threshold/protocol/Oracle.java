package org.splicesig.threshold.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.security.DigestException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import org.bouncycastle.math.ec.ECPoint;
import org.bouncycastle.util.Pack;

/**
 * The protocol's hashes H, X, S and HP. Each use has its own tag, and each argument is preceded by
 * its length. Arguments are as {@link Bytes#of} takes them. Not thread-safe.
 */
final class Oracle {
  static final int HASH_BYTES = 32;

  private final Curve curve;
  private final MessageDigest sha256 = newDigest();

  Oracle(Curve curve) {
    this.curve = curve;
  }

  static MessageDigest newDigest() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every Java has SHA-256", e);
    }
  }

  /** Returns the bytes that H hashes, for a caller that varies their end many times. */
  static byte[] input(String tag, Object... arguments) {
    Object[] parts = new Object[2 * arguments.length + 2];
    for (int i = 0; i <= arguments.length; i++) {
      byte[] part = i == 0 ? ("dkls23/v1/" + tag).getBytes(US_ASCII) : Bytes.of(arguments[i - 1]);
      parts[2 * i] = part.length;
      parts[2 * i + 1] = part;
    }
    return Bytes.join(parts);
  }

  byte[] hash(String tag, Object... arguments) {
    byte[] input = input(tag, arguments);
    byte[] hash = sha256.digest(input);
    Bytes.wipe(input);
    return hash;
  }

  byte[] expand(int length, String tag, Object... arguments) {
    byte[] input = input(tag, arguments);
    byte[] out = expand(length, input);
    Bytes.wipe(input);
    return out;
  }

  private byte[] expand(int length, byte[] input) {
    byte[] block = new byte[HASH_BYTES + 4];
    byte[] out = new byte[length];
    try {
      sha256.update(input);
      sha256.digest(block, 0, HASH_BYTES);
      for (int at = 0; at < length; at += HASH_BYTES) {
        Pack.intToBigEndian(at / HASH_BYTES, block, HASH_BYTES);
        sha256.update(block);
        if (length - at >= HASH_BYTES) {
          sha256.digest(out, at, HASH_BYTES);
        } else {
          sha256.digest(block, 0, HASH_BYTES);
          System.arraycopy(block, 0, out, at, length - at);
        }
      }
    } catch (DigestException e) {
      throw new AssertionError("a digest did not fit its 32 bytes", e);
    }
    Bytes.wipe(block);
    return out;
  }

  Scalar[] scalars(int count, String tag, Object... arguments) {
    byte[] input = input(tag, arguments);
    Scalar[] scalars = scalars(count, input);
    Bytes.wipe(input);
    return scalars;
  }

  Scalar[] scalars(int count, byte[] input) {
    byte[] wide = expand(count * Zq.WIDE_BYTES, input);
    Scalar[] scalars = new Scalar[count];
    Arrays.setAll(scalars, i -> curve.zq.reduceWide(wide, i * Zq.WIDE_BYTES));
    Bytes.wipe(wide);
    return scalars;
  }

  /** Returns a point whose logarithm nobody knows. A hashed scalar times G would not do. */
  ECPoint point(byte[] context, int instance, int slot, byte[] other) {
    for (int counter = 0; ; counter++) {
      byte[] trial = expand(Curve.POINT_BYTES, "ot/point", context, instance, slot, other, counter);
      trial[0] = (byte) (2 + (trial[0] & 1));
      ECPoint point = curve.decode(trial);
      if (point != null) {
        return point;
      }
    }
  }
}
