package org.splicesig;

/** A queue's two clocks. Implementations must be thread-safe, quick and must not throw. */
public interface TimeSource {
  /** Returns the time to put in signatures, as {@link System#currentTimeMillis} does. */
  long currentTimeMillis();

  /** Returns the time by which to measure deadlines, as {@link System#nanoTime} does. */
  long nanoTime();

  /** Returns the real clocks. */
  static TimeSource system() {
    return new TimeSource() {
      @Override
      public long currentTimeMillis() {
        return System.currentTimeMillis();
      }

      @Override
      public long nanoTime() {
        return System.nanoTime();
      }
    };
  }
}
