package org.splicesig.internal.crypto;

import static java.math.BigInteger.ONE;
import static java.math.BigInteger.TWO;
import static java.math.BigInteger.ZERO;
import static org.bouncycastle.util.Arrays.concatenate;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.splicesig.internal.crypto.Verdicts.DATA;
import static org.splicesig.internal.crypto.Verdicts.assertInvalid;
import static org.splicesig.internal.crypto.Verdicts.assertVerdict;

import java.math.BigInteger;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.DERBitString;
import org.bouncycastle.asn1.sec.ECPrivateKey;
import org.bouncycastle.asn1.x9.X9ECParameters;
import org.bouncycastle.asn1.x9.X9ECPoint;
import org.bouncycastle.crypto.params.ECDomainParameters;
import org.bouncycastle.math.ec.ECPoint;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("both-providers")
class EcdsaKeysTest {
  private static final BigInteger SECRET = new BigInteger(250, new Random(3));

  @ParameterizedTest
  @EnumSource(SealCurve.class)
  void eitherSIsValidButOnlyInRange(SealCurve curve) throws Exception {
    PrivateHalf key = EcdsaKeys.privateHalf(curve, SECRET);
    ASN1Sequence pair = ASN1Sequence.getInstance(key.signPortably(DATA));
    BigInteger r = Der.integer(pair, 0);
    BigInteger s = Der.integer(pair, 1);
    BigInteger n = curve.domain().getN();
    assertVerdict(true, key.publicHalf(), DATA, seal(r, s));
    assertVerdict(true, key.publicHalf(), DATA, seal(r, n.subtract(s)));
    for (BigInteger shift : List.of(n, n.negate())) {
      assertVerdict(false, key.publicHalf(), DATA, seal(r.add(shift), s));
      assertVerdict(false, key.publicHalf(), DATA, seal(r, s.add(shift)));
    }
    List<BigInteger> edges = List.of(ZERO, ONE, n.subtract(ONE), n);
    for (BigInteger a : edges) {
      for (BigInteger b : edges) {
        assertVerdict(false, key.publicHalf(), DATA, seal(a, b));
      }
    }
  }

  @ParameterizedTest
  @EnumSource(SealCurve.class)
  void onlyStrictDerIsValid(SealCurve curve) throws Exception {
    PrivateHalf key = EcdsaKeys.privateHalf(curve, SECRET);
    byte[] seal = key.signPortably(DATA);
    byte[] body = Arrays.copyOfRange(seal, 2, seal.length);
    byte[] fromR = Arrays.copyOfRange(seal, 4, seal.length);
    byte longer = (byte) (seal[1] + 1);
    for (byte[] ber :
        List.of(
            concatenate(new byte[] {0x30, (byte) 0x81, seal[1]}, body),
            concatenate(new byte[] {0x30, (byte) 0x80}, body, new byte[2]),
            concatenate(new byte[] {0x30, longer}, body, new byte[1]),
            concatenate(new byte[] {0x30, (byte) (longer + 2)}, body, new byte[] {2, 1, 1}),
            concatenate(new byte[] {0x30, longer, 2, (byte) (seal[3] + 1), 0}, fromR),
            concatenate(new byte[] {0x30, longer, 2, (byte) 0x81, seal[3]}, fromR))) {
      assertVerdict(false, key.publicHalf(), DATA, ber);
    }
  }

  @ParameterizedTest
  @EnumSource(SealCurve.class)
  void aSumAtInfinityIsAVerdictAndNoMalfunction(SealCurve curve) throws Exception {
    BigInteger n = curve.domain().getN();
    BigInteger e = new BigInteger(1, MessageDigest.getInstance("SHA-" + curve.bits).digest(DATA));
    BigInteger r = e.negate().multiply(SECRET.modInverse(n)).mod(n);
    assertVerdict(false, EcdsaKeys.privateHalf(curve, SECRET).publicHalf(), DATA, seal(r, TWO));
  }

  @ParameterizedTest
  @EnumSource(SealCurve.class)
  void badPointsAndScalarsAreRefused(SealCurve curve) {
    byte[] offCurve = curve.domain().getG().getEncoded(false);
    offCurve[5] ^= 1;
    for (byte[] point : List.of(offCurve, new byte[] {0}, new byte[] {4, 1, 1})) {
      assertInvalid("no point", () -> EcdsaKeys.publicHalf(curve, point));
    }
    assertInvalid("out of range", () -> EcdsaKeys.privateHalf(curve, ZERO));
    assertInvalid("out of range", () -> EcdsaKeys.privateHalf(curve, curve.domain().getN()));
  }

  @ParameterizedTest
  @EnumSource(SealCurve.class)
  void explicitParametersMustHaveTheStandardGenerator(SealCurve curve) throws Exception {
    ECPoint generator = curve.domain().getG();
    assertEquals(curve, SealCurve.of(explicit(curve, generator)));
    assertInvalid("other curve", () -> SealCurve.of(explicit(curve, generator.twice())));
  }

  @Test
  void aSec1KeyMustAgreeWithItself() {
    DERBitString other = new DERBitString(SealCurve.P256.domain().getG().getEncoded(false));
    ECPrivateKey key = new ECPrivateKey(256, SECRET, other, SealCurve.P256.oid());
    assertInvalid("does not match", () -> EcdsaKeys.fromSec1(key, null));
    assertInvalid("two different curves", () -> EcdsaKeys.fromSec1(key, SealCurve.SECP256K1.oid()));
    assertInvalid("which curve", () -> EcdsaKeys.fromSec1(new ECPrivateKey(256, SECRET), null));
  }

  private static ASN1Encodable explicit(SealCurve curve, ECPoint generator) {
    ECDomainParameters domain = curve.domain();
    return new X9ECParameters(
            domain.getCurve(), new X9ECPoint(generator, false), domain.getN(), ONE)
        .toASN1Primitive();
  }

  private static byte[] seal(BigInteger r, BigInteger s) {
    return Der.sequence(new ASN1Integer(r), new ASN1Integer(s));
  }
}
