package org.splicesig.benchmarks;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.VerifyingKey;

/** A sealer whose seals are slow and scarce, and the rate that the service reaches with it. */
final class SimulatedKms implements Sealer {
  private static final int LEAST_RATE = 500_000;

  /** The Java client's default capacity, so that only the product's limits hold the caller back. */
  private static final int WINDOW = 1 << 17;

  private final SigningKey key = SigningKey.generate();
  private final AtomicLong seals = new AtomicLong();

  private SimulatedKms() {}

  static ResultTable measure(Effort effort) throws Exception {
    ResultTable table =
        new ResultTable(
            "One caller of the Java client, by the wall clock, with the default limits. The"
                + " simulated KMS takes 50 ms a seal, and allows ten seals a second.");
    for (TrafficShape traffic : List.of(TrafficShape.LISTS_OF_256, TrafficShape.ONE_STREAM)) {
      SimulatedKms kms = new SimulatedKms();
      try (LoopbackServers servers = new LoopbackServers();
          SigningLoad load = servers.signing(kms, traffic, WINDOW)) {
        effort.plan(4, 0.1, 1).warmUp(load);
        kms.seals.set(0);
        RoundTimes times = new RoundTimes(true);
        times.time(load, (long) (4e9 * effort.scale()));
        load.check();
        table
            .row("load", traffic.bundled() ? "lists of 256" : "single messages")
            .and("messages a second", times.rate())
            .and("at least", LEAST_RATE)
            .and("result", ResultTable.against(times.rate(), LEAST_RATE))
            .and("messages a seal", (double) times.rounds.get(0).messages() / kms.seals.get());
      }
    }
    return table;
  }

  @Override
  public VerifyingKey publicKey() {
    return key.publicKey();
  }

  @Override
  public CompletionStage<byte[]> seal(byte[] data) {
    seals.incrementAndGet();
    return CompletableFuture.supplyAsync(
        () -> key.seal(data).join(), CompletableFuture.delayedExecutor(50, TimeUnit.MILLISECONDS));
  }

  @Override
  public double sealsPerSecond() {
    return 10;
  }
}
