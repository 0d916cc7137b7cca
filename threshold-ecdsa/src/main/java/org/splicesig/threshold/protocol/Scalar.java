package org.splicesig.threshold.protocol;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigInteger;
import java.nio.ByteOrder;
import org.bouncycastle.util.BigIntegers;

/** A number in five limbs of 52 bits, the least significant first. It is never printed. */
final class Scalar {
  static final int BYTES = 32;
  static final int LIMB_BITS = 52;
  static final long MASK = (1L << LIMB_BITS) - 1;
  static final Scalar ZERO = of(0);

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  final long l0;
  final long l1;
  final long l2;
  final long l3;
  final long l4;

  Scalar(long l0, long l1, long l2, long l3, long l4) {
    this.l0 = l0;
    this.l1 = l1;
    this.l2 = l2;
    this.l3 = l3;
    this.l4 = l4;
  }

  static Scalar of(int small) {
    return new Scalar(small, 0, 0, 0, 0);
  }

  static Scalar of(BigInteger value) {
    return read(BigIntegers.asUnsignedByteArray(BYTES, value), 0);
  }

  /** Takes four words of 64 bits, the least significant first. */
  static Scalar ofWords(long w0, long w1, long w2, long w3) {
    return new Scalar(
        w0 & MASK,
        ((w0 >>> 52) | (w1 << 12)) & MASK,
        ((w1 >>> 40) | (w2 << 24)) & MASK,
        ((w2 >>> 28) | (w3 << 36)) & MASK,
        w3 >>> 16);
  }

  /** Reads 32 big-endian bytes, without checking that the value is below the group's order. */
  static Scalar read(byte[] in, int at) {
    return ofWords(word(in, at + 24), word(in, at + 16), word(in, at + 8), word(in, at));
  }

  static long word(byte[] in, int at) {
    return (long) LONGS.get(in, at);
  }

  void write(byte[] out, int at) {
    LONGS.set(out, at, (l3 >>> 36) | (l4 << 16));
    LONGS.set(out, at + 8, (l2 >>> 24) | (l3 << 28));
    LONGS.set(out, at + 16, (l1 >>> 12) | (l2 << 40));
    LONGS.set(out, at + 24, l0 | (l1 << 52));
  }

  byte[] bytes() {
    byte[] bytes = new byte[BYTES];
    write(bytes, 0);
    return bytes;
  }

  BigInteger big() {
    return new BigInteger(1, bytes());
  }

  long limb(int i) {
    return i == 0 ? l0 : i == 1 ? l1 : i == 2 ? l2 : i == 3 ? l3 : l4;
  }

  boolean isZero() {
    return (l0 | l1 | l2 | l3 | l4) == 0;
  }

  /** Multiplies by a secret 0 or 1, with no branch. */
  Scalar timesBit(int bit) {
    long mask = -(long) bit;
    return new Scalar(l0 & mask, l1 & mask, l2 & mask, l3 & mask, l4 & mask);
  }
}
