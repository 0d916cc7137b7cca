package org.splicesig.tree;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.tree.Compressor.LANES;

import java.util.Arrays;
import java.util.Random;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** When vectors are adopted, and when they are dropped. */
class VectorSelectorTest {
  enum Call {
    BODIES,
    LEAVES,
    NODES;

    byte[] run(TreeHasher hasher, int count) {
      byte[] in = new byte[count * 64];
      new Random(1).nextBytes(in);
      byte[][] bodies = new byte[count][];
      Arrays.setAll(bodies, i -> Arrays.copyOfRange(in, i, i + 40));
      byte[] out = new byte[count * 32];
      switch (this) {
        case BODIES -> hasher.hashAll(bodies, out, 0);
        case LEAVES -> hasher.leaves((i, data, at) -> copy(bodies[i], data, at), count, out, 0);
        case NODES -> hasher.nodes(in, 0, count, out, 0);
      }
      return out;
    }

    private static int copy(byte[] from, byte[] to, int at) {
      System.arraycopy(from, 0, to, at, from.length);
      return at + from.length;
    }
  }

  private final TreeHasher hasher = new TreeHasher();

  @AfterEach
  void turnVectorsOff() {
    VectorSelector.use(null);
  }

  @Test
  void adoptsOnlyWhatIsFaster() {
    assertTrue(VectorSelector.wins(new WatchedCompressor(), clock(2, 1)));
    assertFalse(VectorSelector.wins(new WatchedCompressor(), clock(100_000_000, 200_000_000)));
  }

  @Test
  void refusesWhatIsWrongInOneLaneOrFailsToLink() {
    for (int lane = 0; lane < LANES; lane++) {
      assertFalse(VectorSelector.wins(wrongIn(lane, lane + 1), clock(2, 1)));
    }
    Compressor unlinked =
        new WatchedCompressor(
            state -> {
              throw new NoSuchMethodError();
            });
    assertFalse(VectorSelector.wins(unlinked, clock(2, 1)));
  }

  @Test
  void hashersUseACompressorOnlyOnceItIsAdopted() {
    WatchedCompressor vectors = new WatchedCompressor();
    VectorSelector.adopt(vectors, clock(2, 1));
    int inTheTrial = vectors.passes;
    byte[] expected = Call.LEAVES.run(TreeHasher.withoutVectors(), 64);
    assertEquals(inTheTrial, vectors.passes);
    assertArrayEquals(expected, Call.LEAVES.run(hasher, 64));
    assertTrue(vectors.passes > inTheTrial);

    VectorSelector.adopt(wrongIn(0, 1), clock(2, 1));
    assertNull(VectorSelector.compressorFor(64));
    vectors.isNative = false;
    VectorSelector.adopt(vectors, clock(2, 1));
    assertNull(VectorSelector.compressorFor(64));
  }

  @ParameterizedTest
  @EnumSource
  void aLaterFaultGivesTheRightHashesAndTurnsVectorsOff(Call call) {
    for (int count : new int[] {LaneHasher.FEWEST, LANES, LANES + 1, 100}) {
      WatchedCompressor faulty = wrongIn(0, LANES);
      VectorSelector.use(faulty);
      byte[] expected = call.run(TreeHasher.withoutVectors(), count);
      assertArrayEquals(expected, call.run(hasher, count));
      int passes = faulty.passes;
      assertTrue(passes > 0);
      assertArrayEquals(expected, call.run(hasher, count));
      assertEquals(passes, faulty.passes, "a hasher drops the compressor that it has used");
    }
  }

  /** Each call has one chance in 16, so a correct guard fails this less than once in 10^26 runs. */
  @ParameterizedTest
  @EnumSource
  void aFaultInAnyOneLaneIsSoonSampled(Call call) {
    for (int lane = 0; lane < LANES; lane++) {
      VectorSelector.use(wrongIn(lane, lane + 1));
      byte[] last = {};
      for (int calls = 0; calls < 1000 && VectorSelector.compressorFor(0) != null; calls++) {
        last = call.run(hasher, LANES);
      }
      assertNull(VectorSelector.compressorFor(0), "lane " + lane);
      assertArrayEquals(call.run(TreeHasher.withoutVectors(), LANES), last);
    }
  }

  /** Returns a compressor that changes the last bit of the state in a range of lanes. */
  private static WatchedCompressor wrongIn(int from, int to) {
    return new WatchedCompressor(
        state -> {
          for (int lane = from; lane < to; lane++) {
            state[7 * LANES + lane] ^= 1;
          }
        });
  }

  /** A trial reads the clock once, then before, between and after each round's two runs. */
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
