package org.splicesig.threshold.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Collection;
import org.bouncycastle.math.ec.ECPoint;
import org.bouncycastle.util.Pack;

/** The protocol's encodings, and work on bytes that may be secret. */
public final class Bytes {
  private Bytes() {}

  /** Encodes bytes, a name, an integer, a scalar, a point, or an array or list of them. */
  static byte[] of(Object value) {
    if (value instanceof byte[] bytes) {
      return bytes;
    } else if (value instanceof String name) {
      return name.getBytes(US_ASCII);
    } else if (value instanceof Integer number) {
      return Pack.intToBigEndian(number);
    } else if (value instanceof Scalar scalar) {
      return scalar.bytes();
    } else if (value instanceof Scalar[] scalars) {
      byte[] bytes = new byte[scalars.length * Scalar.BYTES];
      for (int i = 0; i < scalars.length; i++) {
        scalars[i].write(bytes, i * Scalar.BYTES);
      }
      return bytes;
    } else if (value instanceof ECPoint point) {
      return ThresholdCurve.encode(point);
    }
    return join(value instanceof Collection<?> list ? list.toArray() : (Object[]) value);
  }

  static byte[] join(Object... values) {
    byte[][] parts = new byte[values.length][];
    Arrays.setAll(parts, i -> of(values[i]));
    return org.bouncycastle.util.Arrays.concatenate(parts);
  }

  static byte[] random(int length, SecureRandom random) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  static int bit(byte[] bytes, int index) {
    return (bytes[index / 8] >> (index % 8)) & 1;
  }

  /** XORs part of {@code source} into all of {@code target} if the bit is 1, with no branch. */
  static void xorIf(int bit, byte[] source, int at, byte[] target) {
    byte mask = (byte) -bit;
    for (int i = 0; i < target.length; i++) {
      target[i] = (byte) (target[i] ^ (source[at + i] & mask));
    }
  }

  public static void wipe(byte[]... secrets) {
    for (byte[] secret : secrets) {
      Arrays.fill(secret, (byte) 0);
    }
  }
}
