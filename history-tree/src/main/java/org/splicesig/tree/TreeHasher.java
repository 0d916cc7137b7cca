package org.splicesig.tree;

import java.security.DigestException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.NoSuchProviderException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.splicesig.tree.MerkleTree.LeafData;

/**
 * The trees' hash functions, writing into the caller's arrays so that nothing is allocated.
 *
 * <p>{@link #hashAll}, {@link #leaves} and {@link #nodes} make many hashes in a call. If the JVM
 * has the {@code jdk.incubator.vector} module, a process that makes millions switches them to
 * vector instructions, where those are faster. Each call then checks one of its hashes, chosen at
 * random, with the JDK's digest. If they disagree, the JDK does the call again and vectors are
 * turned off. Whoever builds a tree also checks {@linkplain #leafToCheck one whole path}.
 *
 * <p>Not thread-safe. Ranges outside an array throw an unchecked exception.
 */
public final class TreeHasher {
  /** The length of a hash in bytes. */
  public static final int HASH_BYTES = 32;

  static final byte LEAF_PREFIX = 0;
  static final byte NODE_PREFIX = 1;

  /** Room for a leaf's prefix, which is zero like a new array, and for its data. */
  static final int LEAF_BUFFER_BYTES = 1 + LeafData.MAX_BYTES;

  /** Byte strings to hash, each at the start of an array. */
  interface Inputs {
    /** Puts an input at {@code arrays[slot]}, which begins as a leaf buffer. Returns its length. */
    int load(int index, byte[][] arrays, int slot);

    static Inputs ofArrays(byte[][] data) {
      return (index, arrays, slot) -> {
        byte[] array = data[index];
        arrays[slot] = array;
        return array.length;
      };
    }

    static Inputs ofLeaves(LeafData data) {
      return (index, arrays, slot) -> {
        int end = data.write(index, arrays[slot], 1);
        if (end < 1 || end > LEAF_BUFFER_BYTES) {
          throw new IllegalArgumentException(
              "a leaf has 0 to " + LeafData.MAX_BYTES + " bytes, not " + (end - 1));
        }
        return end;
      };
    }
  }

  private final boolean mayUseVectors;
  private final MessageDigest sha256 = newSha256();
  // Holds the prefix and both children, because one digest update is faster than three.
  private final byte[] node = new byte[1 + 2 * HASH_BYTES];

  /** The vector hasher, created for the first call that can use it. */
  private @Nullable LaneHasher lanes;

  /** Creates a hasher. */
  public TreeHasher() {
    this(true);
  }

  private TreeHasher(boolean mayUseVectors) {
    this.mayUseVectors = mayUseVectors;
    node[0] = NODE_PREFIX;
  }

  /** Returns a hasher that uses only the JDK's digest, to check another's work. */
  public static TreeHasher withoutVectors() {
    return new TreeHasher(false);
  }

  /** Turns vectors off in this process, since a hasher {@link #withoutVectors} has disagreed. */
  public static void distrustVectors() {
    VectorSelector.disagreed();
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

  /** Writes the plain SHA-256 of each array to {@code out}, end to end. */
  public void hashAll(byte[][] data, byte[] out, int at) {
    hashEach(Inputs.ofArrays(data), data.length, out, at);
  }

  /**
   * Writes {@code H(0x00 ‖ data)} for leaves 0 to {@code count - 1} to {@code out}, end to end.
   *
   * @throws IllegalArgumentException if a leaf has more than {@link LeafData#MAX_BYTES}
   */
  public void leaves(LeafData data, int count, byte[] out, int at) {
    hashEach(Inputs.ofLeaves(data), count, out, at);
  }

  private void hashEach(Inputs inputs, int count, byte[] out, int at) {
    Objects.checkFromIndexSize(at, (long) count * HASH_BYTES, out.length);
    LaneHasher vectors = lanesFor(count);
    if (vectors != null) {
      if (vectors.hashEach(inputs, count, out, at)) {
        return;
      }
      distrustVectors();
    }
    hashEachByJdk(inputs, count, out, at);
  }

  /**
   * A method of its own, so that it stays compiled when the switch to vectors recompiles callers.
   */
  private void hashEachByJdk(Inputs inputs, int count, byte[] out, int at) {
    byte[][] array = {new byte[LEAF_BUFFER_BYTES]};
    for (int i = 0; i < count; i++) {
      int length = inputs.load(i, array, 0);
      hash(array[0], 0, length, out, at + i * HASH_BYTES);
    }
  }

  /**
   * Writes the nodes above {@code count} pairs of hashes, which lie end to end at {@code in[from]}.
   * The output must not overlap the input.
   */
  public void nodes(byte[] in, int from, int count, byte[] out, int at) {
    LaneHasher vectors = lanesFor(count);
    if (vectors != null) {
      if (vectors.nodes(in, from, count, out, at)) {
        return;
      }
      distrustVectors();
    }
    nodesByJdk(in, from, count, out, at);
  }

  /**
   * Returns a random one of a tree's leaves, whose path should be hashed again with {@link #node},
   * or -1 if this hasher has never used vectors. A path does not replace each call's own check,
   * since it may pass only through hashes that were left over for the JDK.
   */
  public int leafToCheck(int leaves) {
    return lanes == null ? -1 : lanes.random.nextInt(leaves);
  }

  void nodesByJdk(byte[] in, int from, int count, byte[] out, int at) {
    for (int i = 0; i < count; i++, from += 2 * HASH_BYTES, at += HASH_BYTES) {
      node(in, from, in, from + HASH_BYTES, out, at);
    }
  }

  @SuppressWarnings("ReferenceEquality") // A compressor is its identity.
  private @Nullable LaneHasher lanesFor(int count) {
    Compressor compressor =
        mayUseVectors && count >= LaneHasher.FEWEST ? VectorSelector.compressorFor(count) : null;
    if (compressor == null) {
      return null;
    }
    if (lanes == null || lanes.compressor != compressor) {
      lanes = new LaneHasher(compressor, this);
    }
    return lanes;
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
