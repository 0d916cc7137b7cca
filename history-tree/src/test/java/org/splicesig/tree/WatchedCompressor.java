package org.splicesig.tree;

import java.util.function.Consumer;

/** The real compressor, which counts its passes and lets a test spoil the state after each. */
final class WatchedCompressor implements Compressor {
  private static final Compressor REAL = VectorSelector.load().orElseThrow();

  private final Consumer<int[]> afterPass;
  boolean isNative = true;
  int passes;

  WatchedCompressor() {
    this(state -> {});
  }

  WatchedCompressor(Consumer<int[]> afterPass) {
    this.afterPass = afterPass;
  }

  @Override
  public void compress(int[] state, int[] schedule) {
    REAL.compress(state, schedule);
    passes++;
    afterPass.accept(state);
  }

  @Override
  public boolean isNative() {
    return isNative;
  }
}
