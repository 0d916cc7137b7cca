package org.splicesig.threshold.protocol;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.math.BigInteger;
import java.util.Collection;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.crypto.signers.StandardDSAEncoding;
import org.bouncycastle.math.ec.ECAlgorithms;
import org.bouncycastle.math.ec.ECPoint;
import org.splicesig.keys.VerifyingKey;

/** A group's public key, which is all that assembling its signatures needs. Immutable. */
public final class GroupKey {
  final ECPoint point;
  private final ThresholdCurve curve;
  private final VerifyingKey key;

  GroupKey(ThresholdCurve curve, ECPoint point) {
    this.curve = curve;
    this.point = point.normalize();
    key = curve.publicKey(this.point);
  }

  /**
   * Takes an ordinary public key.
   *
   * @throws IllegalArgumentException unless it is on P-256 or secp256k1
   */
  public static GroupKey of(VerifyingKey key) {
    ThresholdCurve curve = ThresholdCurve.of(key.algorithm());
    byte[] point = SubjectPublicKeyInfo.getInstance(key.encoded()).getPublicKeyData().getOctets();
    return new GroupKey(curve, curve.decodeTrusted(point));
  }

  public VerifyingKey publicKey() {
    return key;
  }

  /**
   * Returns the ECDSA signature, in DER with a low s, once it has verified.
   *
   * @throws ProtocolAbortException naming no peer, since nothing shows which signer sent a wrong
   *     fragment
   */
  public byte[] assemble(byte[] message, Collection<ByteString> fragments)
      throws ProtocolAbortException {
    Zq zq = curve.zq;
    ECPoint nonce = curve.infinity();
    Scalar u = Scalar.ZERO;
    Scalar w = Scalar.ZERO;
    for (ByteString fragment : fragments) {
      FrameBodyReader in =
          new FrameBodyReader(
              curve, fragment.toByteArray(), Check.MALFORMED, ProtocolAbortException.NOBODY);
      ECPoint claimed = in.point();
      Check.FRAGMENT_NONCES.require(
          nonce.isInfinity() || nonce.equals(claimed), ProtocolAbortException.NOBODY);
      nonce = claimed;
      u = zq.add(u, in.scalar());
      w = zq.add(w, in.scalar());
      in.end();
    }
    Check.FRAGMENT_ZERO.require(!u.isZero() && !w.isZero(), ProtocolAbortException.NOBODY);
    BigInteger s = w.big().multiply(u.big().modInverse(zq.order)).mod(zq.order);
    BigInteger rx = curve.x(nonce).big();
    Scalar e = zq.reduce(new BigInteger(1, Oracle.newDigest().digest(message)));
    // s·R - rx·PK = e·G, as whole points, since ordinary verification would also accept -s.
    ECPoint difference = ECAlgorithms.sumOfTwoMultiplies(nonce, s, point, zq.order.subtract(rx));
    Check.FRAGMENT_EQUATION.require(
        difference.equals(curve.timesG(e)), ProtocolAbortException.NOBODY);
    try {
      byte[] signature =
          StandardDSAEncoding.INSTANCE.encode(zq.order, rx, s.min(zq.order.subtract(s)));
      Check.FRAGMENT_VERIFIER.require(
          key.verifySeal(message, signature), ProtocolAbortException.NOBODY);
      return signature;
    } catch (IOException impossible) {
      throw new AssertionError("two integers could not be encoded", impossible);
    }
  }
}
