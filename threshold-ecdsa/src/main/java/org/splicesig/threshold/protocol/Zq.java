package org.splicesig.threshold.protocol;

import static org.splicesig.threshold.protocol.Scalar.LIMB_BITS;
import static org.splicesig.threshold.protocol.Scalar.MASK;

import java.math.BigInteger;
import java.security.SecureRandom;
import java.util.Arrays;

/**
 * Arithmetic modulo a group's order q, which is just below 2^256. No branch or index depends on a
 * value. A signature takes about 100,000 of these operations, for which BigInteger would be slow
 * and would leak secrets through timing. Immutable.
 */
final class Zq {
  /** The bytes reduced to get a uniform scalar. With 32, the bias on P-256 would be 2^-32. */
  static final int WIDE_BYTES = 48;

  final BigInteger order;
  private final Scalar q;
  private final long minusInverse;

  // R is 2^260, for Montgomery's multiplication.
  private final Scalar rSquared;
  private final Scalar wideFactor;

  Zq(BigInteger order) {
    this.order = order;
    q = Scalar.of(order);
    minusInverse = order.negate().modInverse(BigInteger.ONE.shiftLeft(LIMB_BITS)).longValue();
    rSquared = Scalar.of(BigInteger.ONE.shiftLeft(520).mod(order));
    wideFactor = Scalar.of(BigInteger.ONE.shiftLeft(255 + 3 * LIMB_BITS).mod(order));
  }

  boolean holds(Scalar a) {
    return carried(a.l0 - q.l0, a.l1 - q.l1, a.l2 - q.l2, a.l3 - q.l3, a.l4 - q.l4).l4 < 0;
  }

  Scalar add(Scalar a, Scalar b) {
    return lessQ(a.l0 + b.l0, a.l1 + b.l1, a.l2 + b.l2, a.l3 + b.l3, a.l4 + b.l4);
  }

  Scalar subtract(Scalar a, Scalar b) {
    return lifted(carried(a.l0 - b.l0, a.l1 - b.l1, a.l2 - b.l2, a.l3 - b.l3, a.l4 - b.l4));
  }

  Scalar multiply(Scalar a, Scalar b) {
    return overR(a, timesR(b));
  }

  /** Evaluates a polynomial, whose constant term comes first. */
  Scalar evaluate(Scalar[] coefficients, int at) {
    Scalar value = Scalar.ZERO;
    for (int k = coefficients.length - 1; k >= 0; k--) {
      value = add(multiply(value, Scalar.of(at)), coefficients[k]);
    }
    return value;
  }

  /** Returns a·R. Applied once to a reused factor or to a sum, it cancels {@link #overR}'s 1/R. */
  Scalar timesR(Scalar a) {
    return overR(a, rSquared);
  }

  /** Returns a·b/R, in half the time of {@link #multiply}. */
  Scalar overR(Scalar a, Scalar b) {
    return montgomery(a, 5, b, Scalar.ZERO);
  }

  /**
   * Returns a·b/2^(52·limbs) + c mod q. That sum, taken as a real number, must be below q, and
   * {@code a} must fit in {@code limbs} limbs.
   */
  private Scalar montgomery(Scalar a, int limbs, Scalar b, Scalar c) {
    long t0 = 0;
    long t1 = 0;
    long t2 = 0;
    long t3 = 0;
    long t4 = 0;
    for (int i = 0; i < limbs; i++) {
      long x = a.limb(i);
      t0 += low(x, b.l0);
      long m = low(t0, minusInverse);
      t0 = ((t0 + low(m, q.l0)) >>> LIMB_BITS) + t1 + column(x, b.l0, b.l1) + column(m, q.l0, q.l1);
      t1 = t2 + column(x, b.l1, b.l2) + column(m, q.l1, q.l2);
      t2 = t3 + column(x, b.l2, b.l3) + column(m, q.l2, q.l3);
      t3 = t4 + column(x, b.l3, b.l4) + column(m, q.l3, q.l4);
      t4 = high(x, b.l4) + high(m, q.l4);
    }
    return lessQ(t0 + c.l0, t1 + c.l1, t2 + c.l2, t3 + c.l3, t4 + c.l4);
  }

  private static long column(long x, long below, long here) {
    return high(x, below) + low(x, here);
  }

  private static long low(long x, long y) {
    return (x * y) & MASK;
  }

  private static long high(long x, long y) {
    return Math.multiplyHigh(x << 6, y << 6);
  }

  /** Reduces 48 big-endian bytes. */
  Scalar reduceWide(byte[] in, int at) {
    long w5 = Scalar.word(in, at);
    long w4 = Scalar.word(in, at + 8);
    long w3 = Scalar.word(in, at + 16);
    // The top 129 bits fit three limbs, and the other 255 are already below q.
    Scalar top = Scalar.ofWords((w3 >>> 63) | (w4 << 1), (w4 >>> 63) | (w5 << 1), w5 >>> 63, 0);
    Scalar rest =
        Scalar.ofWords(
            Scalar.word(in, at + 40),
            Scalar.word(in, at + 32),
            Scalar.word(in, at + 24),
            w3 & Long.MAX_VALUE);
    return montgomery(top, 3, wideFactor, rest);
  }

  /** Reduces a public number. */
  Scalar reduce(BigInteger value) {
    return Scalar.of(value.mod(order));
  }

  /** Draws from 1 to q - 1. */
  Scalar draw(SecureRandom random) {
    byte[] wide = new byte[WIDE_BYTES];
    Scalar drawn;
    do {
      random.nextBytes(wide);
      drawn = reduceWide(wide, 0);
    } while (drawn.isZero());
    Arrays.fill(wide, (byte) 0);
    return drawn;
  }

  /** Reduces a number below 2q. */
  private Scalar lessQ(long t0, long t1, long t2, long t3, long t4) {
    return lifted(carried(t0 - q.l0, t1 - q.l1, t2 - q.l2, t3 - q.l3, t4 - q.l4));
  }

  /** Adds q if the number is negative. */
  private Scalar lifted(Scalar a) {
    long sign = a.l4 >> 63;
    return carried(
        a.l0 + (q.l0 & sign),
        a.l1 + (q.l1 & sign),
        a.l2 + (q.l2 & sign),
        a.l3 + (q.l3 & sign),
        a.l4 + (q.l4 & sign));
  }

  /** Moves signed carries up, so that the top limb has the sign. */
  private static Scalar carried(long t0, long t1, long t2, long t3, long t4) {
    long u1 = t1 + (t0 >> LIMB_BITS);
    long u2 = t2 + (u1 >> LIMB_BITS);
    long u3 = t3 + (u2 >> LIMB_BITS);
    return new Scalar(t0 & MASK, u1 & MASK, u2 & MASK, u3 & MASK, t4 + (u3 >> LIMB_BITS));
  }
}
