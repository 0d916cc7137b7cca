package org.splicesig.internal.crypto;

import static java.math.BigInteger.ONE;

import java.math.BigInteger;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.DSAParameter;
import org.bouncycastle.crypto.params.DSAParameters;
import org.bouncycastle.crypto.params.DSAPrivateKeyParameters;
import org.bouncycastle.crypto.params.DSAPublicKeyParameters;
import org.bouncycastle.crypto.signers.DSASigner;
import org.jspecify.annotations.Nullable;
import org.splicesig.keys.KeyFormatException;

/** DSA with SHA-256, in one validated group. ACCP has no DSA. */
public final class DsaKeys {
  static final String OID = "1.2.840.10040.4.1";

  private final DSAParameters group;
  private final AlgorithmIdentifier identifier;
  private final DsaSeals seals;

  private DsaKeys(BigInteger p, BigInteger q, BigInteger g) {
    group = new DSAParameters(p, q, g);
    identifier = new AlgorithmIdentifier(new ASN1ObjectIdentifier(OID), new DSAParameter(p, q, g));
    seals = new DsaSeals(q, 256);
  }

  /** Checks that g generates a subgroup of prime order q modulo the prime p. */
  public static DsaKeys in(BigInteger p, BigInteger q, BigInteger g) throws KeyFormatException {
    if (p.bitLength() != 2048 && p.bitLength() != 3072) {
      throw KeyErrors.unsupported("a DSA-" + p.bitLength() + " key");
    }
    if (q.bitLength() != 224 && q.bitLength() != 256) {
      throw KeyErrors.unsupported("a DSA key with a " + q.bitLength() + "-bit q, not 224 or 256");
    }
    if (!hasOrder(g, q, p) || !q.isProbablePrime(128) || !p.isProbablePrime(128)) {
      throw KeyErrors.invalid("a DSA key whose parameters are not a group of prime order");
    }
    return new DsaKeys(p, q, g);
  }

  static DsaKeys in(@Nullable ASN1Encodable parameters) throws KeyFormatException {
    if (parameters == null) {
      throw KeyErrors.invalid("a DSA key without its parameters");
    }
    DSAParameter group = DSAParameter.getInstance(parameters);
    return in(group.getP(), group.getQ(), group.getG());
  }

  public PublicHalf publicHalf(BigInteger y) throws KeyFormatException {
    if (!hasOrder(y, group.getQ(), group.getP())) {
      throw KeyErrors.invalid("a DSA public key that is not in its group");
    }
    DSAPublicKeyParameters key = new DSAPublicKeyParameters(y, group);
    return new PublicHalf(
        "dsa-" + group.getP().bitLength(),
        identifier,
        Der.encode(new ASN1Integer(y)),
        seals::wellFormed,
        (data, seal) -> seals.verify(new DSASigner(), key, data, seal),
        null);
  }

  public PrivateHalf privateHalf(BigInteger x) throws KeyFormatException {
    if (x.signum() <= 0 || x.compareTo(group.getQ()) >= 0) {
      throw KeyErrors.invalid("a DSA private key that is out of range");
    }
    DSAPrivateKeyParameters key = new DSAPrivateKeyParameters(x, group);
    return new PrivateHalf(
        publicHalf(group.getG().modPow(x, group.getP())),
        identifier,
        Der.encode(new ASN1Integer(x)),
        data -> seals.sign(new DSASigner(seals.nonces()), key, data),
        null);
  }

  /** Returns a new 2,048-bit key from the JDK, whose ready-made group saves a long search. */
  public static PrivateHalf generate() throws KeyFormatException {
    return KeyInfo.generate("DSA", 2048, null);
  }

  private static boolean hasOrder(BigInteger element, BigInteger q, BigInteger p) {
    return element.compareTo(ONE) > 0
        && element.compareTo(p) < 0
        && element.modPow(q, p).equals(ONE);
  }
}
