package org.splicesig.benchmarks.soak;

import java.net.InetSocketAddress;
import java.util.List;

/** The three clients that strain the server's memory. Not thread-safe. */
final class MemoryStressClients implements AutoCloseable {
  /** What the server counted of their work. */
  record Counts(long cancelled, long timedOut, long streamNames, long keysUsed) {
    static Counts of(ServerMetrics rise) {
      String signed = "sign_signed_total{key=\"" + SoakServerFiles.MANY;
      return new Counts(
          rise.sum("verify_cancelled_total"),
          rise.sum("sign_cancelled_total{key=\"" + SoakServerFiles.CAPPED + "\""),
          rise.sum(signed),
          rise.all(signed).stream().filter(items -> items > 0).count());
    }
  }

  private final ManyKeysClient manyKeys;
  private final List<MemoryStressClient> all;

  MemoryStressClients(SoakServerFiles site, InetSocketAddress server) {
    manyKeys = new ManyKeysClient(server);
    all = List.of(new CancellingClient(site, server), new ShortDeadlineClient(server), manyKeys);
  }

  void startFillingStreamTables() {
    manyKeys.startFilling();
  }

  void startRounds() {
    all.forEach(MemoryStressClient::startRound);
  }

  /** Waits for all that was started, and returns how many rounds have failed so far. */
  int finish() {
    return all.stream().mapToInt(MemoryStressClient::finish).sum();
  }

  @Override
  public void close() {
    all.forEach(MemoryStressClient::close);
  }
}
