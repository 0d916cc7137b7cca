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
 * and warming it up costs half a second of CPU. So it is loaded only after the process has spent
 * 400 ms on trees and hashed 2^18 leaves. A background thread then times both on the same trees.
 * Vectors are adopted once they are faster eight times in a row, provided that every root has
 * matched. Any failure leaves the JDK's digest in use.
 */
final class VectorSelector {
  private static final String MODULE = "jdk.incubator.vector";

  /** About what the trial costs, so that only a process which can repay that cost runs it. */
  private static final long NANOS_BEFORE_TRIAL = 400_000_000;

  /** Also required, because a short command can spend that time in code not yet compiled. */
  private static final long LEAVES_BEFORE_TRIAL = 1 << 18;

  private static final long TRIAL_NANOS = 10_000_000_000L;
  private static final int TRIAL_LEAVES = 128;
  private static final int WINS_IN_A_ROW = 8;

  private static final AtomicLong leavesSeen = new AtomicLong();
  private static final AtomicLong nanosSpent = new AtomicLong();
  private static final AtomicBoolean tried = new AtomicBoolean();
  private static volatile @Nullable Compressor adopted;

  private VectorSelector() {}

  /** Returns the hasher's vector hasher, or null if this tree should use the JDK's digest. */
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

  /** Returns whether to time a tree of this size and report it to {@link #built}. */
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
      // No thread could be started. Skip the trial: the caller's tree does not need it.
    }
  }

  /** Uses the compressor for later trees if this CPU supports it and it wins the trial. */
  static void adopt(Compressor compressor, LongSupplier nanos) {
    adopted = compressor.isNative() && wins(compressor, nanos) ? compressor : null;
  }

  /** Returns the vector compressor, if this JVM has its module or lets it be loaded. */
  static Optional<Compressor> load() {
    try {
      Module module = ModuleLayer.boot().findModule(MODULE).orElse(null);
      if (module == null) {
        // This works only if java.base exports the package to this module. Unlike --add-modules, it
        // prints no warning.
        module =
            (Module)
                Class.forName("jdk.internal.module.Modules")
                    .getMethod("loadModule", String.class)
                    .invoke(null, MODULE);
      }
      VectorSelector.class.getModule().addReads(module);
      return Optional.of(
          Class.forName(VectorSelector.class.getPackageName() + ".VectorCompressor")
              .asSubclass(Compressor.class)
              .getDeclaredConstructor()
              .newInstance());
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      return Optional.empty();
    }
  }

  /** Returns whether a compressor beats the JDK's digest within 10 seconds, with equal roots. */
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
