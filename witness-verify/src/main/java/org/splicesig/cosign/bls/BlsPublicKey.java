package org.splicesig.cosign.bls;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.splicesig.cosign.bls.Backend.G1;

/** A BLS public key: a point of G1 other than infinity. Keys are equal when their bytes are. */
public final class BlsPublicKey {
  public static final int BYTES = 48;

  final Backend backend;
  final G1 point;
  private final byte[] bytes;

  BlsPublicKey(Backend backend, G1 point) {
    this.backend = backend;
    this.point = point;
    this.bytes = point.compress();
  }

  /**
   * Decodes and validates a key.
   *
   * @throws IllegalArgumentException unless this is the canonical compressed form of a point of the
   *     subgroup other than infinity
   */
  public static BlsPublicKey parse(byte[] bytes) {
    return parse(Backends.CHOSEN, bytes);
  }

  static BlsPublicKey parse(Backend backend, byte[] bytes) {
    G1 point = bytes.length == BYTES ? backend.decompressG1(bytes) : null;
    if (point == null
        || point.isInfinity()
        || !point.inSubgroup()
        || !Arrays.equals(point.compress(), bytes)) {
      throw new IllegalArgumentException("the key is not a valid BLS12-381 public key");
    }
    return new BlsPublicKey(backend, point);
  }

  /** Returns the compressed point. */
  public byte[] bytes() {
    return bytes.clone();
  }

  /** Returns whether this key alone signed {@code data}. */
  public boolean verify(byte[] data, BlsSignature signature) {
    return Ciphersuite.verify(backend, point, data, Ciphersuite.SIGNATURE, signature.point);
  }

  /** Returns whether {@code proof} shows that someone holds this key's secret. */
  public boolean verifyPossession(BlsSignature proof) {
    return Ciphersuite.verify(backend, point, bytes, Ciphersuite.POSSESSION, proof.point);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof BlsPublicKey key && Arrays.equals(bytes, key.bytes);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(bytes);
  }
}
