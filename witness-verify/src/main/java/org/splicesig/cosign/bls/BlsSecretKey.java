package org.splicesig.cosign.bls;

import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HexFormat;

/** A BLS secret key: an integer from 1 to r - 1, where r is the order of G1 and G2. */
public final class BlsSecretKey {
  public static final int BYTES = 32;

  private static final byte[] ORDER =
      HexFormat.of().parseHex("73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001");
  private static final SecureRandom RANDOM = new SecureRandom();

  private final Backend backend;
  private final byte[] secret;
  private final BlsPublicKey publicKey;

  private BlsSecretKey(Backend backend, byte[] secret) {
    this.backend = backend;
    this.secret = secret;
    this.publicKey = new BlsPublicKey(backend, backend.generator().times(secret));
  }

  /** Draws a secret uniformly. */
  public static BlsSecretKey generate() {
    byte[] secret = new byte[BYTES];
    do {
      RANDOM.nextBytes(secret);
    } while (!inRange(secret));
    return new BlsSecretKey(Backends.CHOSEN, secret);
  }

  /**
   * Copies a big-endian secret.
   *
   * @throws IllegalArgumentException if it has the wrong length, is zero, or is not below the order
   */
  public static BlsSecretKey parse(byte[] secret) {
    return parse(Backends.CHOSEN, secret);
  }

  static BlsSecretKey parse(Backend backend, byte[] secret) {
    if (secret.length != BYTES || !inRange(secret)) {
      throw new IllegalArgumentException("the key is not a valid BLS12-381 secret key");
    }
    return new BlsSecretKey(backend, secret.clone());
  }

  private static boolean inRange(byte[] secret) {
    return Arrays.compareUnsigned(secret, ORDER) < 0 && !Arrays.equals(secret, new byte[BYTES]);
  }

  /** Returns a copy of the secret, for the caller to wipe. */
  public byte[] bytes() {
    return secret.clone();
  }

  public BlsPublicKey publicKey() {
    return publicKey;
  }

  /** Signs {@code data}. The same data always gives the same signature. */
  public BlsSignature sign(byte[] data) {
    return sign(data, Ciphersuite.SIGNATURE);
  }

  /** Signs the public key, under a tag that no other signature has. */
  public BlsSignature provePossession() {
    return sign(publicKey.bytes(), Ciphersuite.POSSESSION);
  }

  /** Returns the compressed Diffie-Hellman point. Derive a key from it; it is not uniform. */
  public byte[] sharedSecret(BlsPublicKey peer) {
    return peer.point.times(secret).compress();
  }

  private BlsSignature sign(byte[] data, String domain) {
    return new BlsSignature(backend.hash(data, domain).times(secret));
  }
}
