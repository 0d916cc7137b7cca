package org.splicesig.internal.crypto;

import static java.math.BigInteger.ONE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.internal.crypto.Verdicts.DATA;
import static org.splicesig.internal.crypto.Verdicts.assertInvalid;
import static org.splicesig.internal.crypto.Verdicts.assertVerdict;

import java.math.BigInteger;
import java.security.KeyPairGenerator;
import java.security.interfaces.DSAParams;
import java.security.interfaces.DSAPublicKey;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.DERSequence;
import org.bouncycastle.asn1.nist.NISTObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.RSASSAPSSparams;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.crypto.params.ECDomainParameters;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Keys and seals with exactly one fault, so that no other check can stand in for the right one. */
class AdmissionTest {
  private static DSAParams group(int bits) throws Exception {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("DSA");
    generator.initialize(bits);
    return ((DSAPublicKey) generator.generateKeyPair().getPublic()).getParams();
  }

  @Test
  void aDsaModulusMustBePrimeEvenIfTheGeneratorHasItsOrder() throws Exception {
    DSAParams group = group(2048);
    BigInteger m = ONE.shiftLeft(1024).add(ONE);
    BigInteger p = group.getP().multiply(m);
    // The old generator modulo the old prime, and 1 modulo m.
    BigInteger g =
        group.getG().subtract(ONE).multiply(m).multiply(m.modInverse(group.getP())).add(ONE).mod(p);
    assertEquals(ONE, g.modPow(group.getQ(), p));
    assertInvalid("not a group", () -> DsaKeys.in(p, group.getQ(), g));
  }

  @Test
  void theLargerDsaGroupIsAdmitted() throws Exception {
    DSAParams group = group(3072);
    PrivateHalf key = DsaKeys.in(group.getP(), group.getQ(), group.getG()).privateHalf(ONE);
    assertOnlyItsOwnSealIsGood(key);
  }

  @Test
  void anEd25519KeyHasNoSpareBytes() throws Exception {
    byte[] longer = Arrays.copyOf(Edwards.BASE.encode(), 33);
    assertInvalid("prime order", () -> Ed25519Keys.publicHalf(longer));
    assertOnlyItsOwnSealIsGood(Ed25519Keys.generate());
  }

  @Test
  void anMlDsaKeyHasNoSpareBytes() throws Exception {
    assertInvalid("1313 bytes", () -> MlDsaKeys.ML_DSA_44.publicHalf(new byte[1313]));
    PrivateHalf key = MlDsaKeys.ML_DSA_44.generate();
    assertOnlyItsOwnSealIsGood(key);
    assertTrue(key.publicHalf().sameAs(key.publicHalf()));
    assertFalse(key.publicHalf().sameAs(MlDsaKeys.ML_DSA_44.publicHalf(new byte[1312])));
  }

  private static void assertOnlyItsOwnSealIsGood(PrivateHalf key) {
    byte[] seal = key.sign(DATA);
    assertVerdict(true, key.publicHalf(), DATA, seal);
    assertVerdict(false, key.publicHalf(), new byte[1], seal);
    assertVerdict(false, key.publicHalf(), DATA, Arrays.copyOf(seal, seal.length + 1));
  }

  @Test
  void everyFieldOfAnExplicitCurveCounts() throws Exception {
    ECDomainParameters domain = SealCurve.P256.domain();
    ASN1Encodable prime = new ASN1ObjectIdentifier("1.2.840.10045.1.1");
    ASN1Encodable p = new ASN1Integer(domain.getCurve().getField().getCharacteristic());
    ASN1Encodable a = new DEROctetString(domain.getCurve().getA().getEncoded());
    ASN1Encodable b = new DEROctetString(domain.getCurve().getB().getEncoded());
    ASN1Encodable g = new DEROctetString(domain.getG().getEncoded(true));
    ASN1Encodable n = new ASN1Integer(domain.getN());
    ASN1Encodable one = new ASN1Integer(1);
    ASN1Encodable field = sequence(prime, p);
    ASN1Encodable equation = sequence(a, b);
    assertEquals(SealCurve.P256, SealCurve.of(sequence(one, field, equation, g, n)));
    assertEquals(SealCurve.P256, SealCurve.of(sequence(one, field, equation, g, n, one)));
    for (ASN1Encodable other :
        List.of(
            sequence(one, sequence(SealCurve.P256.oid(), p), equation, g, n),
            sequence(one, sequence(prime, n), equation, g, n),
            sequence(one, field, sequence(b, b), g, n),
            sequence(one, field, sequence(a, a), g, n),
            sequence(one, field, equation, g, p),
            sequence(one, field, equation, g, n, new ASN1Integer(2)))) {
      assertInvalid("other curve", () -> SealCurve.of(other));
    }
    assertEquals(SealCurve.P384, SealCurve.of(SealCurve.P384.oid()));
    assertInvalid("P-521", () -> SealCurve.of(new ASN1ObjectIdentifier("1.3.132.0.35")));
  }

  private static ASN1Encodable sequence(ASN1Encodable... fields) {
    return new DERSequence(fields);
  }

  @Test
  void everyLimitOnAnRsaPssKeyCounts() throws Exception {
    ASN1ObjectIdentifier good = NISTObjectIdentifiers.id_sha256;
    ASN1ObjectIdentifier other = NISTObjectIdentifiers.id_sha384;
    ASN1ObjectIdentifier mgf1 = PKCSObjectIdentifiers.id_mgf1;
    RsaKeys.checkPssParameters(null);
    RsaKeys.checkPssParameters(pss(good, mgf1, good, 32, 1));
    for (ASN1Encodable limits :
        List.of(
            pss(other, mgf1, good, 32, 1),
            pss(good, other, good, 32, 1),
            pss(good, mgf1, other, 32, 1),
            pss(good, mgf1, good, 33, 1),
            pss(good, mgf1, good, 32, 2))) {
      assertInvalid("forbid", () -> RsaKeys.checkPssParameters(limits));
    }
  }

  private static ASN1Encodable pss(
      ASN1ObjectIdentifier hash,
      ASN1ObjectIdentifier mask,
      ASN1ObjectIdentifier maskHash,
      int salt,
      int trailer) {
    return new RSASSAPSSparams(
        new AlgorithmIdentifier(hash),
        new AlgorithmIdentifier(mask, new AlgorithmIdentifier(maskHash)),
        new ASN1Integer(salt),
        new ASN1Integer(trailer));
  }

  /** The providers repeat some of these checks, but not the same ones. The order is 200. */
  @ParameterizedTest
  @CsvSource({
    "3006020101020101, true",
    "3007020200c7020101, true",
    "3007020200c8020101, false",
    "3006020100020101, false",
    "30060201010201ff, false",
    "300702020001020101, false",
    "3106020101020101, false",
    "3005020101020101, false",
    "3006030101020101, false",
    "30050200020101, false",
    "3006020101020201, false",
    "300702010102010100, false",
    "300402010102, false",
    "3003020101, false",
    "3000, false",
    "30, false",
  })
  void aPairHasOneEncoding(String seal, boolean wellFormed) {
    DsaSeals seals = new DsaSeals(BigInteger.valueOf(200), 256);
    assertEquals(wellFormed, seals.wellFormed(HexFormat.of().parseHex(seal)));
  }
}
