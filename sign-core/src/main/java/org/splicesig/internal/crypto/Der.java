package org.splicesig.internal.crypto;

import java.io.IOException;
import java.math.BigInteger;
import java.util.Objects;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Encoding;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1Primitive;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.DERSequence;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;

/** Shorthand for BouncyCastle's ASN.1 classes, which throw unchecked exceptions on bad input. */
public final class Der {
  private Der() {}

  /** Parses exactly one value. BouncyCastle bounds its lengths and its depth. */
  public static ASN1Primitive parse(byte[] encoded) {
    try {
      return Objects.requireNonNull(ASN1Primitive.fromByteArray(encoded));
    } catch (IOException e) {
      throw new IllegalArgumentException("malformed ASN.1", e);
    }
  }

  public static byte[] encode(ASN1Encodable value) {
    try {
      return value.toASN1Primitive().getEncoded(ASN1Encoding.DER);
    } catch (IOException e) {
      throw new AssertionError("encoding to memory failed", e);
    }
  }

  public static byte[] sequence(ASN1Encodable... fields) {
    return encode(new DERSequence(fields));
  }

  public static BigInteger integer(ASN1Sequence fields, int index) {
    // Some old writers leave out the zero byte that keeps a number positive.
    return ASN1Integer.getInstance(fields.getObjectAt(index)).getPositiveValue();
  }

  static AlgorithmIdentifier identifier(String oid) {
    return new AlgorithmIdentifier(new ASN1ObjectIdentifier(oid));
  }
}
