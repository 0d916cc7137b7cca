package org.splicesig.tree;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.IntUnaryOperator;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;
import org.splicesig.tree.MerkleTree.LeafData;

/** Runs the vector code on any CPU: without wide registers, the JDK emulates them. */
class VectorSelectorTest {
  private final Compressor vectors = VectorSelector.load().orElseThrow();
  private final TreeHasher hasher = new TreeHasher();
  private final Random random = new Random(1);
  private int passes;
  private final LaneHasher lanes = new LaneHasher(after((state, schedule) -> passes++));

  @Test
  void everyWidthMatchesTheJdk() {
    for (int size = 1; size <= 130; size++) {
      passes = 0;
      check(size, i -> random.nextInt(80));
      assertEquals(size >= LaneHasher.FEWEST, passes > 0);
    }
    check(4099, i -> 48);
  }

  @Test
  void everyLengthMatchesTheJdkAloneAndMixed() {
    for (int length = 0; length <= LeafData.MAX_BYTES; length++) {
      int same = length;
      check(LaneHasher.FEWEST, i -> same);
    }
    check(LeafData.MAX_BYTES + 1, i -> LeafData.MAX_BYTES - i);
    check(500, i -> random.nextInt(LeafData.MAX_BYTES + 1));
  }

  @Test
  void refusesALeafOfImpossibleLength() {
    for (int length : new int[] {-1, LeafData.MAX_BYTES + 1}) {
      LeafData data = (i, out, at) -> at + length;
      assertThrows(
          IllegalArgumentException.class, () -> MerkleTree.ofData(16, data, hasher, lanes));
      assertThrows(IllegalArgumentException.class, () -> MerkleTree.ofData(1, data, hasher));
    }
  }

  @Test
  void adoptsOnlyWhatIsFaster() {
    assertTrue(VectorSelector.wins(vectors, clock(2, 1)));
    assertFalse(VectorSelector.wins(vectors, clock(100_000_000, 200_000_000)));
  }

  @Test
  void refusesWhatIsWrongInOneLaneOrFailsToLink() {
    assertFalse(
        VectorSelector.wins(after((state, schedule) -> state[state.length - 1] ^= 1), clock(2, 1)));
    Compressor unlinked =
        after(
            (state, schedule) -> {
              throw new NoSuchMethodError();
            });
    assertFalse(VectorSelector.wins(unlinked, clock(2, 1)));
  }

  @Test
  void treesUseACompressorOnlyOnceItIsAdopted() {
    int[] calls = {0};
    LeafData data = (i, out, at) -> at + i % 2;
    byte[] expected = MerkleTree.ofData(64, data, hasher, null).root();
    VectorSelector.adopt(after((state, schedule) -> calls[0]++), clock(2, 1));
    int inTheTrial = calls[0];
    assertArrayEquals(expected, MerkleTree.ofData(64, data, new TreeHasher()).root());
    assertTrue(calls[0] > inTheTrial);

    VectorSelector.adopt(after((state, schedule) -> state[0] ^= 1), clock(2, 1));
    assertNull(VectorSelector.lanesFor(64, new TreeHasher()));
    VectorSelector.adopt(after(false, (state, schedule) -> {}), clock(2, 1));
    assertNull(VectorSelector.lanesFor(64, new TreeHasher()));
  }

  private void check(int size, IntUnaryOperator lengths) {
    byte[][] leaves = new byte[size][];
    for (int i = 0; i < size; i++) {
      leaves[i] = new byte[lengths.applyAsInt(i)];
      random.nextBytes(leaves[i]);
    }
    LeafData data =
        (i, out, at) -> {
          System.arraycopy(leaves[i], 0, out, at, leaves[i].length);
          return at + leaves[i].length;
        };
    MerkleTree expected =
        MerkleTree.build(
            size, (i, out, at) -> System.arraycopy(hasher.leaf(leaves[i]), 0, out, at, 32), hasher);
    MerkleTree actual = MerkleTree.ofData(size, data, hasher, lanes);
    assertArrayEquals(expected.root(), actual.root());
    assertArrayEquals(expected.root(), MerkleTree.ofData(size, data, hasher, null).root());
    for (int i = 0; i < size; i++) {
      assertArrayEquals(expected.inclusionProof(i), actual.inclusionProof(i));
    }
  }

  /** Returns the real compressor, followed by an action. */
  private Compressor after(BiConsumer<int[], int[]> action) {
    return after(true, action);
  }

  private Compressor after(boolean isNative, BiConsumer<int[], int[]> action) {
    return new Compressor() {
      @Override
      public void compress(int[] state, int[] schedule) {
        vectors.compress(state, schedule);
        action.accept(state, schedule);
      }

      @Override
      public boolean isNative() {
        return isNative;
      }
    };
  }

  /** A trial reads the clock once, then before, between and after each round's two trees. */
  private static LongSupplier clock(long jdkNanos, long vectorNanos) {
    long[] steps = {vectorNanos, 0, jdkNanos};
    return new LongSupplier() {
      private int readings;
      private long now;

      @Override
      public long getAsLong() {
        now += steps[readings++ % steps.length];
        return now;
      }
    };
  }
}
