package org.splicesig.tree;

import java.security.DigestException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.NoSuchProviderException;
import org.jspecify.annotations.Nullable;

/**
 * The trees' hash functions, writing into the caller's arrays so that nothing is allocated.
 *
 * <p>Not thread-safe. Ranges outside an array throw an unchecked exception.
 */
public final class TreeHasher {
  /** The length of a hash in bytes. */
  public static final int HASH_BYTES = 32;

  static final byte LEAF_PREFIX = 0;
  static final byte NODE_PREFIX = 1;

  private final MessageDigest sha256 = newSha256();
  // Holds the prefix and both children, because one digest update is faster than three.
  private final byte[] node = new byte[1 + 2 * HASH_BYTES];

  /** The vector hasher, created for the first tree that can use it. */
  @Nullable LaneHasher lanes;

  /** Creates a hasher. */
  public TreeHasher() {
    node[0] = NODE_PREFIX;
  }

  /** Returns the root of a tree with no leaves, the hash of no bytes. */
  public static byte[] emptyRoot() {
    return newSha256().digest();
  }

  /** Returns {@code H(0x00 ‖ data)}. */
  public byte[] leaf(byte[] data) {
    int length = data.length;
    byte[] hash = new byte[HASH_BYTES];
    sha256.update(LEAF_PREFIX);
    hash(data, 0, length, hash, 0);
    return hash;
  }

  /** Writes {@code H(0x01 ‖ left ‖ right)} to {@code out}, which may overlap either input. */
  public void node(byte[] left, int leftAt, byte[] right, int rightAt, byte[] out, int outAt) {
    Hashes.copy(left, leftAt, node, 1);
    Hashes.copy(right, rightAt, node, 1 + HASH_BYTES);
    hash(node, 0, node.length, out, outAt);
  }

  /** Writes the plain SHA-256 of a range of {@code data} to {@code out}. */
  public void hash(byte[] data, int offset, int length, byte[] out, int outAt) {
    try {
      sha256.update(data, offset, length);
      sha256.digest(out, outAt, HASH_BYTES);
    } catch (DigestException | RuntimeException e) {
      sha256.reset(); // Otherwise the next hash would include this one's input.
      throw new IllegalArgumentException("a range lies outside its array", e);
    } catch (Error e) {
      sha256.reset(); // The thread may survive a stack overflow and use this hasher again.
      throw e;
    }
  }

  /** Prefers the JDK's digest: on short inputs it beats any provider that must cross JNI. */
  private static MessageDigest newSha256() {
    try {
      try {
        return MessageDigest.getInstance("SHA-256", "SUN");
      } catch (NoSuchProviderException | NoSuchAlgorithmException e) {
        return MessageDigest.getInstance("SHA-256");
      }
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every Java platform has SHA-256", e);
    }
  }
}
