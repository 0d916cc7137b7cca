package org.splicesig.internal.crypto;

import java.math.BigInteger;
import java.util.Arrays;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.x9.ECNamedCurveTable;
import org.bouncycastle.crypto.ec.CustomNamedCurves;
import org.bouncycastle.crypto.params.ECDomainParameters;
import org.bouncycastle.math.ec.ECCurve;
import org.jspecify.annotations.Nullable;
import org.splicesig.keys.KeyFormatException;

/** The curves that ECDSA seals may use. */
public enum SealCurve {
  P256("p256", "1.2.840.10045.3.1.7", 256, NativeScheme.ECDSA_SHA256),
  P384("p384", "1.3.132.0.34", 384, NativeScheme.ECDSA_SHA384),
  /** ACCP has only generic arithmetic for this curve, and takes twice BouncyCastle's time. */
  SECP256K1("secp256k1", "1.3.132.0.10", 256, null);

  final String algorithm;
  final int bits;
  final @Nullable NativeScheme scheme;
  private final String oid;

  SealCurve(String algorithm, String oid, int bits, @Nullable NativeScheme scheme) {
    this.algorithm = algorithm;
    this.oid = oid;
    this.bits = bits;
    this.scheme = scheme;
  }

  /** Returns the curve that an ECParameters value names or spells out. */
  static SealCurve of(@Nullable ASN1Encodable parameters) throws KeyFormatException {
    if (parameters instanceof ASN1ObjectIdentifier named) {
      for (SealCurve curve : values()) {
        if (curve.oid.equals(named.getId())) {
          return curve;
        }
      }
      String name =
          named.getId().equals("1.3.132.0.35") ? "P-521" : ECNamedCurveTable.getName(named);
      throw KeyErrors.unsupported("an EC key on " + (name == null ? "an unknown curve" : name));
    }
    if (parameters instanceof ASN1Sequence explicit) {
      for (SealCurve curve : values()) {
        if (curve.isSpelledOutBy(explicit)) {
          return curve;
        }
      }
      throw KeyErrors.unsupported("an EC key with the explicit parameters of some other curve");
    }
    throw KeyErrors.invalid("an EC key that does not say which curve it is on");
  }

  ASN1ObjectIdentifier oid() {
    return new ASN1ObjectIdentifier(oid);
  }

  ECDomainParameters domain() {
    return new ECDomainParameters(CustomNamedCurves.getByOID(oid()));
  }

  /** Compares every field. An attacker who could choose the generator could match any key. */
  private boolean isSpelledOutBy(ASN1Sequence explicit) {
    ECDomainParameters domain = domain();
    ECCurve curve = domain.getCurve();
    ASN1Sequence field = ASN1Sequence.getInstance(explicit.getObjectAt(1));
    ASN1Sequence equation = ASN1Sequence.getInstance(explicit.getObjectAt(2));
    byte[] generator = octets(explicit, 3);
    return field.getObjectAt(0).equals(new ASN1ObjectIdentifier("1.2.840.10045.1.1"))
        && Der.integer(field, 1).equals(curve.getField().getCharacteristic())
        && new BigInteger(1, octets(equation, 0)).equals(curve.getA().toBigInteger())
        && new BigInteger(1, octets(equation, 1)).equals(curve.getB().toBigInteger())
        && (Arrays.equals(generator, domain.getG().getEncoded(false))
            || Arrays.equals(generator, domain.getG().getEncoded(true)))
        && Der.integer(explicit, 4).equals(domain.getN())
        && (explicit.size() == 5 || Der.integer(explicit, 5).equals(BigInteger.ONE));
  }

  private static byte[] octets(ASN1Sequence fields, int index) {
    return ASN1OctetString.getInstance(fields.getObjectAt(index)).getOctets();
  }
}
