package org.splicesig.internal.crypto;

import static java.math.BigInteger.ONE;
import static java.math.BigInteger.TWO;
import static java.math.BigInteger.ZERO;

import java.math.BigInteger;
import java.util.List;
import org.bouncycastle.util.BigIntegers;

/** Slow, plain arithmetic on the Ed25519 curve, to build seals that no honest signer would. */
record Edwards(BigInteger x, BigInteger y) {
  static final BigInteger P = TWO.pow(255).subtract(BigInteger.valueOf(19));
  static final BigInteger L =
      TWO.pow(252).add(new BigInteger("27742317777372353535851937790883648493"));
  private static final BigInteger D =
      divide(BigInteger.valueOf(-121665), BigInteger.valueOf(121666));

  static final Edwards NEUTRAL = new Edwards(ZERO, ONE);
  static final Edwards BASE = withY(divide(BigInteger.valueOf(4), BigInteger.valueOf(5)));
  static final Edwards ORDER_8 = findOrder8();

  Edwards plus(Edwards o) {
    BigInteger t = D.multiply(x).multiply(o.x).multiply(y).multiply(o.y);
    return new Edwards(
        divide(x.multiply(o.y).add(y.multiply(o.x)), ONE.add(t)),
        divide(y.multiply(o.y).add(x.multiply(o.x)), ONE.subtract(t)));
  }

  Edwards times(BigInteger scalar) {
    Edwards sum = NEUTRAL;
    for (int bit = scalar.bitLength() - 1; bit >= 0; bit--) {
      sum = sum.plus(sum);
      sum = scalar.testBit(bit) ? sum.plus(this) : sum;
    }
    return sum;
  }

  byte[] encode() {
    return littleEndian(x.testBit(0) ? y.setBit(255) : y);
  }

  static byte[] littleEndian(BigInteger value) {
    return org.bouncycastle.util.Arrays.reverse(BigIntegers.asUnsignedByteArray(32, value));
  }

  private static Edwards findOrder8() {
    for (BigInteger y = TWO; ; y = y.add(ONE)) {
      Edwards point = withY(y);
      Edwards torsion = point == null ? NEUTRAL : point.times(L);
      if (!torsion.times(BigInteger.valueOf(4)).equals(NEUTRAL)) {
        return torsion;
      }
    }
  }

  /** Returns the point with an even x, or null if there is none. */
  private static Edwards withY(BigInteger y) {
    BigInteger square = divide(y.pow(2).subtract(ONE), D.multiply(y.pow(2)).add(ONE));
    BigInteger root = square.modPow(P.add(BigInteger.valueOf(3)).shiftRight(3), P);
    for (BigInteger x : List.of(root, root.multiply(TWO.modPow(P.shiftRight(2), P)).mod(P))) {
      if (x.modPow(TWO, P).equals(square)) {
        return new Edwards(x.testBit(0) ? P.subtract(x) : x, y);
      }
    }
    return null;
  }

  private static BigInteger divide(BigInteger a, BigInteger b) {
    return a.multiply(BigIntegers.modOddInverseVar(P, b.mod(P))).mod(P);
  }
}
