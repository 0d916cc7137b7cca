package org.splicesig.tree;

import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.splicesig.tree.TreeHasher.Inputs;

/**
 * The work on which vectors and the JDK's digest are compared: bodies or leaves, and nodes above
 * them. It takes every branch of {@link LaneHasher}, because compiled code that meets a new branch
 * is thrown away, and real work would then wait for the compiler again. Not thread-safe.
 */
final class VectorTrial {
  /** Odd sizes, so that some hashes are left over for the JDK. */
  private static final int MOST_INPUTS = 75;

  private static final int FEWEST_INPUTS = 67;
  private static final int NODES_AT = MOST_INPUTS * HASH_BYTES;

  private final TreeHasher jdk = TreeHasher.withoutVectors();
  private final LaneHasher lanes;
  private final byte[][] samples = new byte[MOST_INPUTS][];
  private final byte[] expected = new byte[NODES_AT + NODES_AT / 2];
  private final byte[] actual = new byte[expected.length];

  VectorTrial(Compressor compressor) {
    lanes = new LaneHasher(compressor, jdk);
    SplittableRandom random = new SplittableRandom(1);
    for (int i = 0; i < samples.length; i++) {
      // A leaf's prefix is a zero byte, so each sample hashes alike as a body and as a leaf.
      samples[i] = new byte[1 + i * 67 % 190];
      random.nextBytes(samples[i]);
      samples[i][0] = TreeHasher.LEAF_PREFIX;
    }
  }

  private static int count(int round) {
    return round % 4 < 2 ? MOST_INPUTS : FEWEST_INPUTS;
  }

  void hashByJdk(int round) {
    Arrays.fill(expected, (byte) 0);
    for (int i = 0; i < count(round); i++) {
      jdk.hash(samples[i], 0, samples[i].length, expected, i * HASH_BYTES);
    }
    jdk.nodesByJdk(expected, 0, count(round) / 2, expected, NODES_AT);
  }

  /** Does what {@link #hashByJdk} has just done, and returns whether every hash is the same. */
  boolean hashInLanes(int round) {
    Arrays.fill(actual, (byte) 0); // Or the last round's hash would hide one that is not written.
    Inputs inputs = round % 2 == 0 ? Inputs.ofArrays(samples) : Inputs.ofLeaves(this::writeLeaf);
    return lanes.hashEach(inputs, count(round), actual, 0)
        && lanes.nodes(actual, 0, count(round) / 2, actual, NODES_AT)
        && Arrays.equals(expected, actual);
  }

  private int writeLeaf(int index, byte[] out, int at) {
    int length = samples[index].length - 1;
    System.arraycopy(samples[index], 1, out, at, length);
    return at + length;
  }
}
