package org.splicesig.internal.crypto;

import java.util.Arrays;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.jspecify.annotations.Nullable;

/** A validated public key, ready to verify. Thread-safe. */
public final class PublicHalf {
  private final String algorithm;
  private final byte[] spki;
  private final Predicate<byte[]> wellFormed;
  private final BiPredicate<byte[], byte[]> portable;
  private final @Nullable NativeKey nativeKey;

  /**
   * Creates a key from the canonical fields of its SubjectPublicKeyInfo. {@code wellFormed} checks
   * a seal's encoding before either provider sees it, and {@code portable} verifies on
   * BouncyCastle.
   */
  PublicHalf(
      String algorithm,
      AlgorithmIdentifier identifier,
      byte[] keyBits,
      Predicate<byte[]> wellFormed,
      BiPredicate<byte[], byte[]> portable,
      @Nullable NativeScheme scheme) {
    this.algorithm = algorithm;
    this.spki = Der.encode(new SubjectPublicKeyInfo(identifier, keyBits));
    this.wellFormed = wellFormed;
    this.portable = portable;
    this.nativeKey = NativeKey.of(scheme, spki);
  }

  /** Returns a name such as {@code rsa-2048}. */
  public String algorithm() {
    return algorithm;
  }

  /** Returns the canonical DER SubjectPublicKeyInfo. */
  public byte[] spki() {
    return spki.clone();
  }

  public boolean sameAs(PublicHalf other) {
    return Arrays.equals(spki, other.spki);
  }

  /** Checks a seal on the fastest provider. */
  public boolean verify(byte[] data, byte[] seal) {
    if (nativeKey == null || data.length > NativeKey.MAX_DATA_BYTES) {
      return verifyPortably(data, seal);
    }
    return wellFormed.test(seal) && nativeKey.verify(data, seal);
  }

  boolean verifyPortably(byte[] data, byte[] seal) {
    return wellFormed.test(seal) && portable.test(data, seal);
  }
}
