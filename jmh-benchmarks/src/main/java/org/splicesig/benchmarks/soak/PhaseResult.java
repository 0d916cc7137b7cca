package org.splicesig.benchmarks.soak;

import java.time.Duration;

/**
 * One stretch of load, measured.
 *
 * @param seconds how long load was offered
 * @param offered items that fell due in a second
 * @param served items that got a signature or verdict in a second, while load was being offered
 * @param serverCores the server's CPU time over the wall time
 * @param tally everything, with the answers that came after the load had stopped
 */
record PhaseResult(
    String name,
    double seconds,
    double offered,
    double sent,
    double served,
    double serverCores,
    double generatorCores,
    PhaseCounters tally) {

  /** Running totals at one moment. */
  record Mark(long nanos, long offered, long sent, long served, long server, long generator) {
    static Mark of(Generator generator, ServerProcess server) {
      long serverCpu = cpu(server.handle());
      long ownCpu = cpu(ProcessHandle.current());
      return generator.ask(
          () -> {
            PhaseCounters tally = generator.ledger.tally();
            return new Mark(
                System.nanoTime(),
                tally.get(SoakCounter.OFFERED),
                tally.get(SoakCounter.SENT),
                tally.served(),
                serverCpu,
                ownCpu);
          });
    }

    private static long cpu(ProcessHandle process) {
      return process.info().totalCpuDuration().orElse(Duration.ZERO).toNanos();
    }
  }

  /** Returns the items a second that one client was served. */
  double served(SoakClient client) {
    return (double) tally.served(client) / seconds;
  }

  static PhaseResult between(String name, Mark from, Mark to, PhaseCounters tally) {
    double nanos = (double) (to.nanos - from.nanos);
    return new PhaseResult(
        name,
        nanos / 1e9,
        1e9 * (double) (to.offered - from.offered) / nanos,
        1e9 * (double) (to.sent - from.sent) / nanos,
        1e9 * (double) (to.served - from.served) / nanos,
        (double) (to.server - from.server) / nanos,
        (double) (to.generator - from.generator) / nanos,
        tally);
  }
}
