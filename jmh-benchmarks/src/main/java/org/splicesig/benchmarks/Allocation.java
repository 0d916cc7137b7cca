package org.splicesig.benchmarks;

import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.ObjectName;
import org.splicesig.keys.SigningKey;

/** Bytes that the whole process allocates for each message. */
final class Allocation {
  private static final int SIGNING_LIMIT = 300;
  private static final int VERIFYING_LIMIT = 400;

  private Allocation() {}

  static ResultTable measure(Effort effort) throws Exception {
    ResultTable table =
        new ResultTable(
            "All threads, with the loads of `sign` and `verify_dense`, `Message.of` included."
                + " Signing's limit is the signature's size plus "
                + SIGNING_LIMIT
                + ".");
    try (SigningLoad signing =
            SigningLoad.saturated(SigningKey.generate(), TrafficShape.ONE_STREAM, 1);
        MeasuredLoad verifying = VerifyingLoad.saturated(SignedCorpus.dense(effort))) {
      effort.plan(4, 0.1, 1).warmUp(signing, verifying);
      long signed = perMessage(signing, effort);
      add(table, "signing", signed, Math.round(signing.meanBytes()) + SIGNING_LIMIT);
      add(table, "verifying", perMessage(verifying, effort), VERIFYING_LIMIT);
    }
    return table;
  }

  private static void add(ResultTable table, String work, long bytes, long limit) {
    table
        .row("work", work)
        .and("bytes", bytes)
        .and("at most", limit)
        .and("result", bytes <= limit ? "met" : "**OVER**");
  }

  private static long perMessage(MeasuredLoad load, Effort effort) throws Exception {
    long before = allocated();
    long messages = load.run(effort.nanos(0.5));
    long bytes = allocated() - before;
    load.check();
    return Math.round((double) bytes / messages);
  }

  /** Includes ended threads. Java 17 has this attribute from 17.0.9, but only through JMX. */
  private static long allocated() throws JMException {
    return (Long)
        ManagementFactory.getPlatformMBeanServer()
            .getAttribute(
                new ObjectName(ManagementFactory.THREAD_MXBEAN_NAME), "TotalThreadAllocatedBytes");
  }
}
