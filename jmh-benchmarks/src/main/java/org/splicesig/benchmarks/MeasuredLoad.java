package org.splicesig.benchmarks;

/** Work whose cost for each message is measured, in rounds. */
interface MeasuredLoad extends AutoCloseable {
  /** Gets ready, untimed, for a run of this length. */
  default void prepare(long nanos) throws Exception {}

  /** The timed part: works for about this long, and returns how many messages it finished. */
  long run(long nanos) throws Exception;

  /** The untimed part: throws if a result of the last run was wrong. */
  default void check() throws Exception {}

  @Override
  default void close() {}

  /** An indivisible unit of work, which returns how many messages it finished. */
  interface Pass {
    long run() throws Exception;
  }

  /** Repeats the pass until the time is up, at least once. Returns the total of messages. */
  static long repeat(long nanos, Pass pass) throws Exception {
    long start = System.nanoTime();
    long messages = 0;
    do {
      messages += pass.run();
    } while (System.nanoTime() - start < nanos);
    return messages;
  }
}
