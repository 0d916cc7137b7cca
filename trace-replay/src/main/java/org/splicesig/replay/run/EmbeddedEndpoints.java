package org.splicesig.replay.run;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.splicesig.SignQueue;
import org.splicesig.Signer;
import org.splicesig.WhenFull;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.SigningKey;
import org.splicesig.verify.Verifier;
import org.splicesig.verify.VerifyQueue;

/** Queues in this process, each with one thread. A refusal by a full queue counts as overload. */
public final class EmbeddedEndpoints implements Endpoints {
  /** Exceeds any simulated round trip, and stops a hung sealer from hanging the replay. */
  private static final Duration SEAL_TIMEOUT = Duration.ofMinutes(2);

  private final Fleet fleet;
  private final Map<Integer, SignQueue> signers = new HashMap<>();
  private final Map<Integer, VerifyQueue> verifiers = new HashMap<>();

  public EmbeddedEndpoints(Fleet fleet, IntStream signing, IntStream verifying) {
    this.fleet = fleet;
    int[] senders = signing.toArray();
    for (int server : senders) {
      signers.put(
          server,
          fleet
              .signQueue(server, senders.length, this::placed)
              .sealTimeout(SEAL_TIMEOUT)
              .whenFull(WhenFull.REFUSE)
              .build());
    }
    int[] receivers = verifying.toArray();
    for (int server : receivers) {
      verifiers.put(
          server, fleet.verifyQueue(receivers.length).threads(1).whenFull(WhenFull.REFUSE).build());
    }
  }

  /** Delays a local key's seals by the simulated round trip, if there is one. */
  private Sealer placed(Sealer key) {
    if (!fleet.setup.sealLimits().isRemote() || !(key instanceof SigningKey)) {
      return key;
    }
    Executor later =
        CompletableFuture.delayedExecutor(
            fleet.setup.sealLimits().latencyNanos(), NANOSECONDS, Runnable::run);
    return Sealer.of(key.publicKey(), data -> key.seal(data).thenApplyAsync(seal -> seal, later));
  }

  @Override
  public Signer signer(int server) {
    return Objects.requireNonNull(signers.get(server));
  }

  @Override
  public Verifier verifier(int server) {
    return Objects.requireNonNull(verifiers.get(server));
  }

  @Override
  public String name(int server) {
    return fleet.signer(server);
  }

  @Override
  public long checks() {
    return fleet.checks.get();
  }

  @Override
  public boolean isEager() {
    return fleet.isEager();
  }

  @Override
  public void close() {
    signers.values().forEach(queue -> queue.close(Duration.ZERO));
    verifiers.values().forEach(queue -> queue.close(Duration.ZERO));
  }
}
