package org.splicesig.internal.crypto;

import java.math.BigInteger;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DERBitString;
import org.bouncycastle.asn1.sec.ECPrivateKey;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.crypto.params.ECDomainParameters;
import org.bouncycastle.crypto.params.ECPrivateKeyParameters;
import org.bouncycastle.crypto.params.ECPublicKeyParameters;
import org.bouncycastle.crypto.signers.ECDSASigner;
import org.bouncycastle.math.ec.FixedPointCombMultiplier;
import org.bouncycastle.util.BigIntegers;
import org.jspecify.annotations.Nullable;
import org.splicesig.keys.KeyFormatException;

/** ECDSA, with the SHA-2 hash of the curve's size. */
public final class EcdsaKeys {
  static final String OID = "1.2.840.10045.2.1";

  private EcdsaKeys() {}

  /** Returns the key with this SEC1 point, compressed or not. */
  public static PublicHalf publicHalf(SealCurve curve, byte[] point) throws KeyFormatException {
    ECDomainParameters domain = curve.domain();
    ECPublicKeyParameters key;
    try {
      key = new ECPublicKeyParameters(domain.getCurve().decodePoint(point), domain);
    } catch (IllegalArgumentException e) {
      throw KeyErrors.invalid("a " + curve.algorithm + " public key that is no point of the curve");
    }
    DsaSeals seals = new DsaSeals(domain.getN(), curve.bits);
    return new PublicHalf(
        curve.algorithm,
        identifier(curve),
        key.getQ().getEncoded(false),
        seals::wellFormed,
        (data, seal) -> seals.verify(new ECDSASigner(), key, data, seal),
        curve.scheme);
  }

  public static PublicHalf publicHalf(SealCurve curve, BigInteger x, BigInteger y)
      throws KeyFormatException {
    return publicHalf(curve, curve.domain().getCurve().createPoint(x, y).getEncoded(false));
  }

  public static PrivateHalf privateHalf(SealCurve curve, BigInteger d) throws KeyFormatException {
    ECDomainParameters domain = curve.domain();
    if (d.signum() <= 0 || d.compareTo(domain.getN()) >= 0) {
      throw KeyErrors.invalid("a " + curve.algorithm + " private key that is out of range");
    }
    byte[] point = new FixedPointCombMultiplier().multiply(domain.getG(), d).getEncoded(false);
    ECPrivateKeyParameters key = new ECPrivateKeyParameters(d, domain);
    DsaSeals seals = new DsaSeals(domain.getN(), curve.bits);
    return new PrivateHalf(
        publicHalf(curve, point),
        identifier(curve),
        Der.encode(new ECPrivateKey(curve.bits, d, new DERBitString(point), null)),
        data -> seals.sign(new ECDSASigner(seals.nonces()), key, data),
        curve.scheme);
  }

  /** Reads a SEC1 ECPrivateKey; {@code outer} is the curve as a PKCS#8 wrapper gives it. */
  public static PrivateHalf fromSec1(ASN1Encodable sec1, @Nullable ASN1Encodable outer)
      throws KeyFormatException {
    ECPrivateKey key = ECPrivateKey.getInstance(sec1);
    ASN1Encodable inner = key.getParametersObject();
    SealCurve curve = SealCurve.of(outer != null ? outer : inner);
    if (inner != null && SealCurve.of(inner) != curve) {
      throw KeyErrors.invalid("an EC key that names two different curves");
    }
    PrivateHalf half = privateHalf(curve, key.getKey());
    return key.getPublicKey() == null
        ? half
        : half.matching(publicHalf(curve, key.getPublicKey().getOctets()));
  }

  public static PrivateHalf generate(SealCurve curve) throws KeyFormatException {
    BigInteger largest = curve.domain().getN().subtract(BigInteger.ONE);
    return privateHalf(
        curve, BigIntegers.createRandomInRange(BigInteger.ONE, largest, Entropy.RANDOM));
  }

  private static AlgorithmIdentifier identifier(SealCurve curve) {
    return new AlgorithmIdentifier(new ASN1ObjectIdentifier(OID), curve.oid());
  }
}
