package org.splicesig.internal.crypto;

import java.math.BigInteger;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.ProviderException;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.crypto.CipherParameters;
import org.bouncycastle.crypto.DSA;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.digests.SHA384Digest;
import org.bouncycastle.crypto.signers.DSAKCalculator;
import org.bouncycastle.crypto.signers.HMacDSAKCalculator;

/**
 * The seals of DSA and ECDSA: the strict DER of (r, s), each from 1 to below the group's order.
 * Every length is under 128, so it has only the one-byte form.
 *
 * @param hashBits 256 or 384, for SHA-256 or SHA-384
 */
record DsaSeals(BigInteger order, int hashBits) {
  private static final byte SEQUENCE = 0x30;
  private static final byte INTEGER = 0x02;

  /** Where r starts. */
  private static final int R = 2;

  boolean wellFormed(byte[] seal) {
    return seal.length > R
        && seal[0] == SEQUENCE
        && seal[1] == seal.length - R
        && isScalar(seal, R)
        && isScalar(seal, after(seal, R))
        && after(seal, after(seal, R)) == seal.length;
  }

  /** The seal must be well formed. */
  boolean verify(DSA engine, CipherParameters key, byte[] data, byte[] seal) {
    engine.init(false, key);
    return engine.verifySignature(hash(data), value(seal, R), value(seal, after(seal, R)));
  }

  byte[] sign(DSA engine, CipherParameters key, byte[] data) {
    engine.init(true, key);
    BigInteger[] pair = engine.generateSignature(hash(data));
    return Der.sequence(new ASN1Integer(pair[0]), new ASN1Integer(pair[1]));
  }

  /** RFC 6979, so that a cloned virtual machine cannot repeat a nonce and give the key away. */
  DSAKCalculator nonces() {
    return new HMacDSAKCalculator(hashBits == 256 ? new SHA256Digest() : new SHA384Digest());
  }

  private boolean isScalar(byte[] seal, int at) {
    if (at + 2 >= seal.length
        || seal[at] != INTEGER
        || seal[at + 1] < 1
        || after(seal, at) > seal.length) {
      return false;
    }
    BigInteger value = value(seal, at);
    boolean shortest = seal[at + 1] == value.bitLength() / 8 + 1;
    return shortest && value.signum() > 0 && value.compareTo(order) < 0;
  }

  private static int after(byte[] seal, int at) {
    return at + 2 + seal[at + 1];
  }

  private static BigInteger value(byte[] seal, int at) {
    return new BigInteger(seal, at + 2, seal[at + 1]);
  }

  private byte[] hash(byte[] data) {
    try {
      return MessageDigest.getInstance(hashBits == 256 ? "SHA-256" : "SHA-384").digest(data);
    } catch (NoSuchAlgorithmException e) {
      throw new ProviderException(e);
    }
  }
}
