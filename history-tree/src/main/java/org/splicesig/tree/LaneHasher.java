package org.splicesig.tree;

import static org.splicesig.tree.Compressor.LANES;
import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.splicesig.tree.MerkleTree.LeafData;

/** Hashes a tree's leaves and nodes sixteen at a time. Not thread-safe. */
final class LaneHasher {
  /** A pass costs the same however few lanes it uses, so the JDK hashes smaller groups. */
  static final int FEWEST = LANES / 2;

  private static final int BLOCK_BYTES = 64;
  private static final int BLOCK_WORDS = 16;
  private static final int HASH_WORDS = 8;

  /** The least padding: a one bit in a byte of its own, and the length. */
  private static final int PADDING = 1 + Long.BYTES;

  /** A holder class, so that a process without vectors never initializes these tables. */
  private static final class Tables {
    static final VarHandle WORD =
        MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    static final int[] INITIAL = new int[HASH_WORDS * LANES];

    static {
      int[] words = Compressor.rootsOfPrimes(HASH_WORDS, 2);
      Arrays.setAll(INITIAL, i -> words[i / LANES]);
    }
  }

  private final Compressor compressor;
  private final int[] state = new int[HASH_WORDS * LANES];
  private final int[] schedule = new int[64 * LANES];
  private final byte[][] leaves = new byte[LANES][];
  private final int[] blocks = new int[LANES];

  /** A node's second block: its 65th byte, then padding that never changes. */
  private final int[] tail = new int[BLOCK_WORDS * LANES];

  LaneHasher(Compressor compressor) {
    this.compressor = compressor;
    Arrays.setAll(leaves, lane -> newLeaf());
    Arrays.fill(tail, tail.length - LANES, tail.length, (1 + 2 * HASH_BYTES) * Byte.SIZE);
  }

  /** Returns room for a leaf and its padding, with the prefix in place. */
  static byte[] newLeaf() {
    byte[] leaf = new byte[1 + LeafData.MAX_BYTES + PADDING];
    leaf[0] = TreeHasher.LEAF_PREFIX;
    return leaf;
  }

  /** Puts a leaf's data after its prefix, and returns the length of the two. */
  static int fill(byte[] leaf, LeafData data, int index) {
    int end = data.write(index, leaf, 1);
    if (end < 1 || end > 1 + LeafData.MAX_BYTES) {
      throw new IllegalArgumentException(
          "a leaf has 0 to " + LeafData.MAX_BYTES + " bytes, not " + (end - 1));
    }
    return end;
  }

  /** Hashes leading leaves into {@code out} and returns how many. Up to 7 are left undone. */
  int leaves(LeafData data, int count, byte[] out) {
    int done = 0;
    while (count - done >= FEWEST) {
      int lanes = Math.min(LANES, count - done);
      leafPass(data, done, lanes, out);
      done += lanes;
    }
    return done;
  }

  /** Hashes pairs of nodes at {@code in} to {@code out} and returns how many. Up to 7 are left. */
  int nodes(byte[] nodes, int in, int out, int count) {
    int done = 0;
    while (count - done >= FEWEST) {
      int lanes = Math.min(LANES, count - done);
      nodePass(nodes, in + done * 2 * HASH_BYTES, out + done * HASH_BYTES, lanes);
      done += lanes;
    }
    return done;
  }

  /** Runs until the longest leaf ends, taking each lane's hash after its own last block. */
  private void leafPass(LeafData data, int first, int lanes, byte[] out) {
    int most = 0;
    for (int lane = 0; lane < lanes; lane++) {
      blocks[lane] = pad(leaves[lane], fill(leaves[lane], data, first + lane));
      most = Math.max(most, blocks[lane]);
    }
    System.arraycopy(Tables.INITIAL, 0, state, 0, state.length);
    for (int block = 0; block < most; block++) {
      for (int lane = 0; lane < lanes; lane++) {
        load(lane, leaves[lane], block * BLOCK_BYTES);
      }
      compressor.compress(state, schedule);
      for (int lane = 0; lane < lanes; lane++) {
        if (blocks[lane] == block + 1) {
          store(lane, out, (first + lane) * HASH_BYTES);
        }
      }
    }
  }

  private void nodePass(byte[] nodes, int in, int out, int lanes) {
    for (int lane = 0; lane < lanes; lane++) {
      int at = in + lane * 2 * HASH_BYTES;
      // The prefix shifts the children by a byte.
      schedule[lane] = (TreeHasher.NODE_PREFIX << 24) | (word(nodes, at) >>> 8);
      for (int i = 1; i < BLOCK_WORDS; i++) {
        schedule[i * LANES + lane] = word(nodes, at + i * Integer.BYTES - 1);
      }
      tail[lane] = (nodes[at + BLOCK_BYTES - 1] << 24) | 0x800000;
    }
    System.arraycopy(Tables.INITIAL, 0, state, 0, state.length);
    compressor.compress(state, schedule);
    System.arraycopy(tail, 0, schedule, 0, tail.length);
    compressor.compress(state, schedule);
    for (int lane = 0; lane < lanes; lane++) {
      store(lane, nodes, out + lane * HASH_BYTES);
    }
  }

  /** Pads a leaf as SHA-256 does, and returns its length in blocks. */
  private static int pad(byte[] leaf, int length) {
    int count = (length + PADDING + BLOCK_BYTES - 1) / BLOCK_BYTES;
    int lengthAt = count * BLOCK_BYTES - Integer.BYTES;
    leaf[length] = (byte) 0x80;
    Arrays.fill(leaf, length + 1, lengthAt, (byte) 0);
    Tables.WORD.set(leaf, lengthAt, length * Byte.SIZE);
    return count;
  }

  private void load(int lane, byte[] bytes, int at) {
    for (int i = 0; i < BLOCK_WORDS; i++) {
      schedule[i * LANES + lane] = word(bytes, at + i * Integer.BYTES);
    }
  }

  private void store(int lane, byte[] out, int at) {
    for (int i = 0; i < HASH_WORDS; i++) {
      Tables.WORD.set(out, at + i * Integer.BYTES, state[i * LANES + lane]);
    }
  }

  private static int word(byte[] bytes, int at) {
    return (int) Tables.WORD.get(bytes, at);
  }
}
