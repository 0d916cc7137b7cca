package org.splicesig.keys;

import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.splicesig.tree.TreeHasher;

/**
 * A public key that checks seals. The key alone decides the algorithm; a signature never does.
 *
 * <p>Get one from {@code KeyFiles} or {@code SigningKey.publicKey()}. Extend this class only to add
 * a kind of seal, such as a group's. Keys are immutable and thread-safe, and are equal when their
 * encodings are.
 */
public abstract class VerifyingKey {
  private final String algorithm;
  private final byte[] encoded;
  private final KeyId id;

  /** Creates a key from its algorithm's name and its one canonical encoding. */
  protected VerifyingKey(String algorithm, byte[] encoded) {
    this.algorithm = algorithm;
    this.encoded = encoded.clone();
    byte[] hash = new byte[TreeHasher.HASH_BYTES];
    new TreeHasher().hash(this.encoded, 0, this.encoded.length, hash, 0);
    this.id = KeyId.of(Arrays.copyOf(hash, KeyId.BYTES));
  }

  /**
   * The public-key operation: returns whether {@code seal} is this key's signature on {@code data}.
   * A seal that cannot be decoded gives {@code false}. An exception means that the check could not
   * be made, and is never taken for a verdict. To verify a message, use a verifier instead.
   */
  public abstract boolean verifySeal(byte[] data, byte[] seal);

  /** Returns the algorithm's name, such as {@code ed25519} or {@code rsa-2048}. */
  public final String algorithm() {
    return algorithm;
  }

  /** Returns the canonical encoding: for a single key, a DER SubjectPublicKeyInfo. */
  public final byte[] encoded() {
    return encoded.clone();
  }

  /** Returns the id by which signatures name this key. */
  public final KeyId id() {
    return id;
  }

  /** Returns a bound on the length of this key's seals, for budgeting memory. */
  public int maxSealBytes() {
    // No single key's seal is more than twice as long as the key.
    return 2 * encoded.length;
  }

  /**
   * Returns the publishable text of a file that {@code KeyFiles} reads as this key, such as a
   * roster. Returns empty for a key whose encoding is a SubjectPublicKeyInfo.
   */
  public Optional<String> keyFile() {
    return Optional.empty();
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof VerifyingKey key && Arrays.equals(encoded, key.encoded);
  }

  @Override
  public final int hashCode() {
    return id.hashCode();
  }

  @Override
  public String toString() {
    return algorithm + " key " + id;
  }
}
