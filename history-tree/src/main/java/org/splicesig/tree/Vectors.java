package org.splicesig.tree;

import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.tree.MerkleTree.LeafData;

/**
 * Decides whether this process hashes with vectors. Thread-safe.
 *
 * <p>Until the JIT has compiled it, vector code is a hundred times slower than the JDK's digest,
 * and getting there costs half a second of CPU. So nothing is loaded until the process has shown
 * itself busy. Then one background thread races the two, and vectors are adopted only once they
 * win, having agreed every time. Any failure leaves the JDK's digest in use.
 */
final class Vectors {
  private static final String MODULE = "jdk.incubator.vector";

  /** The trial waits until the JDK's digest has cost about as much, whatever this CPU's speed. */
  private static final long NANOS_BEFORE_TRIAL = 400_000_000;

  /** Or a short command would start it, for time that went on cold code. */
  private static final long LEAVES_BEFORE_TRIAL = 1 << 18;

  private static final long TRIAL_NANOS = 10_000_000_000L;
  private static final int TRIAL_LEAVES = 128;
  private static final int WINS_IN_A_ROW = 8;

  private static final AtomicLong leavesSeen = new AtomicLong();
  private static final AtomicLong nanosSpent = new AtomicLong();
  private static final AtomicBoolean tried = new AtomicBoolean();
  private static volatile @Nullable Compressor adopted;

  private Vectors() {}

  /** Returns the hasher's lanes, or null if a tree of this size is better built without. */
  static @Nullable LaneHasher lanesFor(int size, TreeHasher hasher) {
    if (size < Compressor.LANES) {
      return null;
    }
    Compressor compressor = adopted;
    if (hasher.lanes == null && compressor != null) {
      hasher.lanes = new LaneHasher(compressor);
    }
    return hasher.lanes;
  }

  /** Returns whether the time that a tree of this size takes is still of interest. */
  static boolean watches(int size) {
    return size >= Compressor.LANES && !tried.get();
  }

  static void built(int size, long nanos) {
    long leaves = leavesSeen.addAndGet(size);
    if (nanosSpent.addAndGet(nanos) >= NANOS_BEFORE_TRIAL
        && leaves >= LEAVES_BEFORE_TRIAL
        && !tried.getAndSet(true)) {
      startTrial();
    }
  }

  private static void startTrial() {
    if ("false".equals(System.getProperty("splicesig.vectors"))) {
      return;
    }
    Runnable trial = () -> load().ifPresent(found -> adopt(found, System::nanoTime));
    try {
      Thread thread = new Thread(null, trial, "splicesig-vectors", 0, false);
      thread.setDaemon(true);
      thread.start();
    } catch (OutOfMemoryError | SecurityException e) {
      // No thread is to be had, and the caller's tree does not depend on one.
    }
  }

  /** Has later trees use a compressor if it earns that, and otherwise the JDK's digest. */
  static void adopt(Compressor compressor, LongSupplier nanos) {
    adopted = compressor.isNative() && wins(compressor, nanos) ? compressor : null;
  }

  /** Returns the vector compressor, if this JVM has its module or lets it be loaded. */
  static Optional<Compressor> load() {
    try {
      Module module = ModuleLayer.boot().findModule(MODULE).orElse(null);
      if (module == null) {
        // Refused unless java.base exports this to us. Unlike --add-modules, it prints no warning.
        module =
            (Module)
                Class.forName("jdk.internal.module.Modules")
                    .getMethod("loadModule", String.class)
                    .invoke(null, MODULE);
      }
      Vectors.class.getModule().addReads(module);
      return Optional.of(
          Class.forName(Vectors.class.getPackageName() + ".VectorCompressor")
              .asSubclass(Compressor.class)
              .getDeclaredConstructor()
              .newInstance());
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      return Optional.empty();
    }
  }

  /** Returns whether a compressor overtakes the JDK's digest in time, and never differs from it. */
  static boolean wins(Compressor compressor, LongSupplier nanos) {
    TreeHasher hasher = new TreeHasher();
    LaneHasher lanes = new LaneHasher(compressor);
    byte[] sample = new byte[LeafData.MAX_BYTES + TRIAL_LEAVES];
    for (int i = 0; i < sample.length; i++) {
      sample[i] = (byte) (i * 151);
    }
    long began = nanos.getAsLong();
    try {
      for (int round = 0, wins = 0; wins < WINS_IN_A_ROW; round++) {
        // Successive rounds take leaves of one to five blocks.
        int length = round * 67 % (LeafData.MAX_BYTES + 1);
        LeafData data =
            (index, out, at) -> {
              System.arraycopy(sample, index, out, at, length);
              return at + length;
            };
        long start = nanos.getAsLong();
        byte[] expected = MerkleTree.ofData(TRIAL_LEAVES, data, hasher, null).root();
        long middle = nanos.getAsLong();
        byte[] actual = MerkleTree.ofData(TRIAL_LEAVES, data, hasher, lanes).root();
        long end = nanos.getAsLong();
        if (!Arrays.equals(expected, actual) || end - began > TRIAL_NANOS) {
          return false;
        }
        wins = end - middle < middle - start ? wins + 1 : 0;
      }
      return true;
    } catch (RuntimeException | LinkageError e) {
      return false;
    }
  }
}
