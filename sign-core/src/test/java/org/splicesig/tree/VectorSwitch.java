package org.splicesig.tree;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;

/** Turns vector hashing on in this process until it is closed. It can plant a fault. */
public final class VectorSwitch implements AutoCloseable {
  public static final int LANES = Compressor.LANES;

  private static final Compressor REAL = VectorSelector.load().orElseThrow();

  private final AtomicInteger passes = new AtomicInteger();

  private VectorSwitch() {}

  public static VectorSwitch on() {
    return onWith((state, block) -> {});
  }

  /** After each pass, {@code fault} gets every lane's state and block, and may change the state. */
  public static VectorSwitch onWith(BiConsumer<int[], int[]> fault) {
    VectorSwitch vectors = new VectorSwitch();
    VectorSelector.use(
        new Compressor() {
          @Override
          public void compress(int[] state, int[] schedule) {
            REAL.compress(state, schedule);
            fault.accept(state, schedule);
            vectors.passes.incrementAndGet();
          }

          @Override
          public boolean isNative() {
            return true;
          }
        });
    return vectors;
  }

  /** Returns false once a guard has turned vectors off. */
  public boolean isOn() {
    return VectorSelector.compressorFor(0) != null;
  }

  public int passes() {
    return passes.get();
  }

  @Override
  public void close() {
    VectorSelector.use(null);
  }
}
