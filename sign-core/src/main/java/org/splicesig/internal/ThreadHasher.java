package org.splicesig.internal;

import org.splicesig.tree.TreeHasher;

/** Gives each calling thread a hasher of its own, since making one costs more than a hash. */
public final class ThreadHasher {
  private static final ThreadLocal<ThreadHasher> OF_THREAD =
      ThreadLocal.withInitial(ThreadHasher::new);

  private final TreeHasher hasher = new TreeHasher();
  private final byte[] digest = new byte[TreeHasher.HASH_BYTES];

  private ThreadHasher() {}

  public static TreeHasher get() {
    return OF_THREAD.get().hasher;
  }

  /** Returns the SHA-256 of a range, in an array that this thread's next call overwrites. */
  public static byte[] digest(byte[] array, int offset, int length) {
    ThreadHasher own = OF_THREAD.get();
    own.hasher.hash(array, offset, length, own.digest, 0);
    return own.digest;
  }
}
