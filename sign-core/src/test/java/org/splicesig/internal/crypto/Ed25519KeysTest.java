package org.splicesig.internal.crypto;

import static java.math.BigInteger.ONE;
import static java.math.BigInteger.TWO;
import static java.math.BigInteger.ZERO;
import static org.bouncycastle.util.Arrays.concatenate;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.internal.crypto.Verdicts.DATA;
import static org.splicesig.internal.crypto.Verdicts.assertInvalid;
import static org.splicesig.internal.crypto.Verdicts.assertVerdict;

import java.math.BigInteger;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.bouncycastle.math.ec.rfc8032.Ed25519;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("both-providers")
class Ed25519KeysTest {
  private static final BigInteger SECRET = new BigInteger(250, new Random(1));
  private static final BigInteger NONCE = new BigInteger(250, new Random(2));
  private static final Edwards A = Edwards.BASE.times(SECRET);
  private static final Edwards R = Edwards.BASE.times(NONCE);

  @Test
  void bothProvidersMakeTheSameSeal() throws Exception {
    PrivateHalf key = Ed25519Keys.privateHalf(new byte[32]);
    assertArrayEquals(key.signPortably(DATA), key.sign(DATA));
  }

  @Test
  void anyTorsionInRIsRejected() throws Exception {
    PublicHalf key = Ed25519Keys.publicHalf(A.encode());
    for (int i = 0; i < 8; i++) {
      Edwards torsion = Edwards.ORDER_8.times(BigInteger.valueOf(i));
      byte[] mixed = seal(R.plus(torsion).encode(), NONCE);
      assertTrue(Ed25519.verify(mixed, 0, A.encode(), 0, DATA, 0, DATA.length), "with cofactor");
      assertVerdict(i == 0, key, DATA, mixed);
      assertVerdict(i == 0, key, DATA, seal(torsion.encode(), ZERO));
    }
  }

  @Test
  void otherSpellingsOfTheNeutralPointAreRejected() throws Exception {
    PublicHalf key = Ed25519Keys.publicHalf(A.encode());
    BigInteger unreduced = Edwards.P.add(ONE);
    for (BigInteger r : List.of(ONE.setBit(255), unreduced, unreduced.setBit(255))) {
      assertVerdict(false, key, DATA, seal(Edwards.littleEndian(r), ZERO));
    }
  }

  @Test
  void anUnreducedSIsRejected() throws Exception {
    PublicHalf key = Ed25519Keys.publicHalf(A.encode());
    BigInteger s = response(R.encode(), NONCE);
    for (int i = 0; i < 15; i++) {
      byte[] shifted = Edwards.littleEndian(s.add(Edwards.L.multiply(BigInteger.valueOf(i))));
      assertVerdict(i == 0, key, DATA, concatenate(R.encode(), shifted));
    }
  }

  @Test
  void onlyKeysOfPrimeOrderLoad() {
    List<byte[]> bad = new ArrayList<>();
    for (int i = 1; i <= 8; i++) {
      Edwards torsion = Edwards.ORDER_8.times(BigInteger.valueOf(i));
      bad.add(torsion.encode());
      bad.add(i < 8 ? A.plus(torsion).encode() : new byte[31]);
    }
    for (BigInteger y = Edwards.P; y.bitLength() == 255; y = y.add(ONE)) {
      bad.add(Edwards.littleEndian(y));
      bad.add(Edwards.littleEndian(y.setBit(255)));
    }
    bad.add(Edwards.littleEndian(TWO)); // Not on the curve.
    bad.forEach(point -> assertInvalid("prime order", () -> Ed25519Keys.publicHalf(point)));
  }

  private static byte[] seal(byte[] r, BigInteger nonce) throws Exception {
    return concatenate(r, Edwards.littleEndian(response(r, nonce)));
  }

  private static BigInteger response(byte[] r, BigInteger nonce) throws Exception {
    byte[] hash = MessageDigest.getInstance("SHA-512").digest(concatenate(r, A.encode(), DATA));
    BigInteger k = new BigInteger(1, org.bouncycastle.util.Arrays.reverse(hash));
    return nonce.add(k.multiply(SECRET)).mod(Edwards.L);
  }
}
