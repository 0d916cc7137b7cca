package org.splicesig.tree;

import static jdk.incubator.vector.VectorOperators.LSHR;
import static jdk.incubator.vector.VectorOperators.ROR;
import static jdk.incubator.vector.VectorOperators.XOR;

import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * The only class that needs {@code jdk.incubator.vector}. It is compiled apart and loaded by name.
 *
 * <p>Keep {@link #rounds} one method with one round in its loop. A vector that crosses a call which
 * the JIT does not inline is allocated, and unrolling would exhaust its inlining budget.
 */
final class VectorCompressor implements Compressor {
  private static final int NATIVE_LANES = IntVector.SPECIES_PREFERRED.length();
  private static final VectorSpecies<Integer> S =
      NATIVE_LANES >= LANES ? IntVector.SPECIES_512 : IntVector.SPECIES_256;
  private static final int ROUNDS = 64;
  private static final int EXTENDING_ROUNDS = 48;
  private static final int[] K = Compressor.rootsOfPrimes(ROUNDS, 3);

  /** HotSpot's optimising compiler takes a method after 5,000 calls, or more when it is busy. */
  private static final int WARM_UP_CALLS = 2_200;

  @Override
  public boolean isNative() {
    return NATIVE_LANES >= S.length();
  }

  @Override
  public void compress(int[] state, int[] schedule) {
    rounds(state, schedule, 0, 0, ROUNDS);
    if (S.length() < LANES) {
      rounds(state, schedule, LANES / 2, 0, ROUNDS);
    }
  }

  /**
   * The JIT counts calls, so two rounds do as well as 64, provided that they take both branches.
   */
  @Override
  public void warmUp() {
    int[] state = new int[8 * LANES];
    int[] schedule = new int[ROUNDS * LANES];
    for (int call = 0; call < WARM_UP_CALLS; call++) {
      rounds(state, schedule, 0, EXTENDING_ROUNDS - 1, EXTENDING_ROUNDS + 1);
    }
  }

  /** Follows FIPS 180-4, section 6.2.2, extending the schedule sixteen words ahead of its use. */
  private static void rounds(int[] state, int[] w, int lane, int from, int to) {
    IntVector a = IntVector.fromArray(S, state, lane);
    IntVector b = IntVector.fromArray(S, state, LANES + lane);
    IntVector c = IntVector.fromArray(S, state, 2 * LANES + lane);
    IntVector d = IntVector.fromArray(S, state, 3 * LANES + lane);
    IntVector e = IntVector.fromArray(S, state, 4 * LANES + lane);
    IntVector f = IntVector.fromArray(S, state, 5 * LANES + lane);
    IntVector g = IntVector.fromArray(S, state, 6 * LANES + lane);
    IntVector h = IntVector.fromArray(S, state, 7 * LANES + lane);
    for (int t = from; t < to; t++) {
      int at = t * LANES + lane;
      IntVector word = IntVector.fromArray(S, w, at);
      if (t < EXTENDING_ROUNDS) {
        IntVector x = IntVector.fromArray(S, w, at + LANES);
        IntVector y = IntVector.fromArray(S, w, at + 14 * LANES);
        word.add(IntVector.fromArray(S, w, at + 9 * LANES))
            .add(
                x.lanewise(ROR, 7)
                    .lanewise(XOR, x.lanewise(ROR, 18))
                    .lanewise(XOR, x.lanewise(LSHR, 3)))
            .add(
                y.lanewise(ROR, 17)
                    .lanewise(XOR, y.lanewise(ROR, 19))
                    .lanewise(XOR, y.lanewise(LSHR, 10)))
            .intoArray(w, at + 16 * LANES);
      }
      // The sigmas are added last, since each round waits for them.
      IntVector sum = word.add(K[t]).add(h).add(f.lanewise(XOR, g).and(e).lanewise(XOR, g));
      IntVector majority = a.lanewise(XOR, b).and(b.lanewise(XOR, c)).lanewise(XOR, b);
      IntVector sigma0 =
          a.lanewise(ROR, 2).lanewise(XOR, a.lanewise(ROR, 13)).lanewise(XOR, a.lanewise(ROR, 22));
      IntVector sigma1 =
          e.lanewise(ROR, 6).lanewise(XOR, e.lanewise(ROR, 11)).lanewise(XOR, e.lanewise(ROR, 25));
      h = g;
      g = f;
      f = e;
      e = sum.add(d).add(sigma1);
      d = c;
      c = b;
      b = a;
      a = sum.add(majority).add(sigma1).add(sigma0);
    }
    a.add(IntVector.fromArray(S, state, lane)).intoArray(state, lane);
    b.add(IntVector.fromArray(S, state, LANES + lane)).intoArray(state, LANES + lane);
    c.add(IntVector.fromArray(S, state, 2 * LANES + lane)).intoArray(state, 2 * LANES + lane);
    d.add(IntVector.fromArray(S, state, 3 * LANES + lane)).intoArray(state, 3 * LANES + lane);
    e.add(IntVector.fromArray(S, state, 4 * LANES + lane)).intoArray(state, 4 * LANES + lane);
    f.add(IntVector.fromArray(S, state, 5 * LANES + lane)).intoArray(state, 5 * LANES + lane);
    g.add(IntVector.fromArray(S, state, 6 * LANES + lane)).intoArray(state, 6 * LANES + lane);
    h.add(IntVector.fromArray(S, state, 7 * LANES + lane)).intoArray(state, 7 * LANES + lane);
  }
}
