package org.splicesig.tree;

import java.lang.System.Logger.Level;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether this process hashes with vectors. Thread-safe.
 *
 * <p>Until the JIT has compiled it, vector code is a hundred times slower than the JDK's digest,
 * and warming it up costs about half a second of CPU. So it is loaded only once the process has
 * made a million hashes in bulk. A background thread then times both on the same inputs. Vectors
 * are adopted once they are faster eight times in a row, provided that every hash has matched. Any
 * failure, then or later, leaves the JDK's digest in use.
 */
final class VectorSelector {
  private static final String MODULE = "jdk.incubator.vector";

  /** Only a process that hashes this much is likely to repay the trial's cost. */
  private static final long HASHES_BEFORE_TRIAL = 1 << 20;

  private static final long TRIAL_NANOS = 20_000_000_000L;
  private static final long SHORTEST_REST_NANOS = 500_000;
  private static final long LONGEST_REST_NANOS = 20_000_000;
  private static final int WINS_IN_A_ROW = 8;

  private static final AtomicLong hashesSeen = new AtomicLong();
  private static final AtomicBoolean tried = new AtomicBoolean();
  private static volatile @Nullable Compressor adopted;

  private VectorSelector() {}

  /** Returns the compressor for this many hashes, or null if the JDK's digest should make them. */
  static @Nullable Compressor compressorFor(int hashes) {
    if (!tried.get()
        && hashesSeen.addAndGet(hashes) >= HASHES_BEFORE_TRIAL
        && !tried.getAndSet(true)) {
      startTrial();
    }
    return adopted;
  }

  /** Sets the compressor, or none, for the rest of the process's life. */
  static void use(@Nullable Compressor compressor) {
    tried.set(true);
    adopted = compressor;
  }

  static void disagreed() {
    if (adopted != null) {
      use(null);
      System.getLogger("org.splicesig")
          .log(
              Level.WARNING,
              "vector hashing disagreed with the JDK's SHA-256 and is now off."
                  + " Suspect the CPU or the JVM, and start with -Dsplicesig.vectors=false");
    }
  }

  private static void startTrial() {
    if ("false".equalsIgnoreCase(System.getProperty("splicesig.vectors"))) {
      return;
    }
    Runnable trial = () -> load().ifPresent(found -> adopt(found, System::nanoTime));
    try {
      Thread thread = new Thread(null, trial, "splicesig-vectors", 0, false);
      thread.setDaemon(true);
      thread.start();
    } catch (OutOfMemoryError | SecurityException e) {
      // No thread could be started. Skip the trial: the caller's hashes do not need it.
    }
  }

  /** Uses the compressor from now on if this CPU supports it and it wins the trial. */
  static void adopt(Compressor compressor, LongSupplier nanos) {
    use(compressor.isNative() && wins(compressor, nanos) ? compressor : null);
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

  /** Returns whether a compressor beats the JDK's digest within 20 seconds, with equal hashes. */
  static boolean wins(Compressor compressor, LongSupplier nanos) {
    VectorTrial trial = new VectorTrial(compressor);
    long began = nanos.getAsLong();
    try {
      for (int round = 0, wins = 0; wins < WINS_IN_A_ROW; round++) {
        long start = nanos.getAsLong();
        trial.hashByJdk(round);
        long middle = nanos.getAsLong();
        boolean agreed = trial.hashInLanes(round);
        long end = nanos.getAsLong();
        if (!agreed || end - began > TRIAL_NANOS) {
          return false;
        }
        wins = end - middle < middle - start ? wins + 1 : 0;
        if (wins == 0) {
          compressor.warmUp();
          // Only the JIT can change the result, so leave the CPU to it and to the real work.
          LockSupport.parkNanos(
              Math.max(SHORTEST_REST_NANOS, Math.min(2 * (end - start), LONGEST_REST_NANOS)));
        }
      }
      return true;
    } catch (RuntimeException | LinkageError e) {
      return false;
    }
  }
}
