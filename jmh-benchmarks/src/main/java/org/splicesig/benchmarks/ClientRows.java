package org.splicesig.benchmarks;

import java.util.List;
import java.util.concurrent.Callable;
import org.splicesig.keys.SigningKey;

/** The rows that measure the Java client and a server in one JVM, by the wall clock. */
final class ClientRows {
  private ClientRows() {}

  /** The server builds each tree, and the client builds it again to check what it gets. */
  static Ratio sign(Effort effort, TrafficShape traffic) throws Exception {
    try (LoopbackServers servers = new LoopbackServers();
        SigningLoad ours =
            servers.signing(SigningKey.generate(), traffic, OutstandingFutures.SATURATING)) {
      return compare(effort, ours, () -> PerMessageSigner.accpEd25519().signing(traffic), 2)
          .with(QueueRows.BATCH, ours.meanBatch())
          .with(QueueRows.BYTES, ours.meanBytes());
    }
  }

  /** Only the client builds each tree. It does so on its callers' threads, so there are two. */
  static Ratio verify(Effort effort, TrafficShape traffic) throws Exception {
    SigningKey key = SigningKey.generate();
    SignedCorpus corpus = SignedCorpus.served(effort, traffic, key);
    try (ClientVerifyingLoad ours = new ClientVerifyingLoad(corpus, key, 2)) {
      return compare(
              effort, ours, () -> PerMessageSigner.accpEd25519().verifying(effort, traffic), 1)
          .with(QueueRows.BATCH, corpus.meanBatch())
          .with("messages a check", ours.messagesPerCheck())
          .with(QueueRows.BYTES, corpus.meanBytes());
    }
  }

  private static Ratio compare(
      Effort effort, MeasuredLoad ours, Callable<MeasuredLoad> plain, int trees) throws Exception {
    effort.plan(20, 0.1, 1).warmUp(ours); // Alone at first, since it has far more code to compile.
    List<RoundTimes> series =
        effort
            .plan(3, 0.25, 11)
            .measure(
                ours,
                new EveryCoreLoad(plain),
                new EveryCoreLoad(() -> new HashOnlyBaseline(trees)));
    return Ratio.ofWall(series.get(0), series.get(1))
        .with("messages a second", series.get(0).rate())
        .with("cores that the baseline got", series.get(1).medianCpu() * series.get(1).rate() / 1e9)
        .with("share of what its hashes allow", Ratio.ofWall(series.get(0), series.get(2)).ratio());
  }
}
