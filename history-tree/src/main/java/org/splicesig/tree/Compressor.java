package org.splicesig.tree;

/**
 * SHA-256's compression function on sixteen inputs at once, one in each SIMD lane. In its arrays,
 * word {@code i} of lane {@code n} is at {@code i * LANES + n}. Stateless and thread-safe.
 */
interface Compressor {
  int LANES = 16;

  /**
   * Folds a block into each lane's state.
   *
   * @param state 8 words a lane
   * @param schedule 64 words a lane: the block, which is kept, then room that is overwritten
   */
  void compress(int[] state, int[] schedule);

  /** Brings the JIT nearer to compiling {@link #compress}, at less cost than calling that would. */
  default void warmUp() {}

  /** Returns whether this CPU has vector registers of at least eight lanes. */
  boolean isNative();

  /** Returns SHA-256's constants: 32 fractional bits of a root of each of the first primes. */
  static int[] rootsOfPrimes(int count, int degree) {
    int[] words = new int[count];
    for (int found = 0, candidate = 2; found < count; candidate++) {
      int divisor = 2;
      while (candidate % divisor != 0) {
        divisor++;
      }
      if (divisor == candidate) {
        words[found++] = (int) (long) (StrictMath.pow(candidate, 1.0 / degree) * 0x1p32);
      }
    }
    return words;
  }
}
