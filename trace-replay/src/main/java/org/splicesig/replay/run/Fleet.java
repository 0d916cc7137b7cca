package org.splicesig.replay.run;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.splicesig.SignMode;
import org.splicesig.SignQueue;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.TrustStore;
import org.splicesig.keys.VerifyingKey;
import org.splicesig.verify.Policy;
import org.splicesig.verify.VerifyQueue;

/**
 * The keys and queue settings of one run's servers. They all share one heap, so each server's
 * caches shrink as the fleet grows.
 */
public final class Fleet {
  private static final Duration FOR_EVER = Duration.ofDays(36_500);

  /** The messages that a signing queue holds by default. */
  private static final int SIGN_CAPACITY = 131_072;

  final ModeSetup setup;
  final int servers;

  /** Seals checked, by any thread. */
  final AtomicLong checks = new AtomicLong();

  private final IntFunction<Sealer> keys;
  private final TrustStore trust = new TrustStore();
  private final @Nullable String[] names;

  /** With null {@code keys}, the servers have stand-in keys, for virtual time. */
  Fleet(ModeSetup setup, int servers, @Nullable IntFunction<Sealer> keys) {
    this.setup = setup;
    this.servers = servers;
    this.keys = keys != null ? keys : i -> new StandInKey(i, setup.sealBytes(), () -> true);
    names = new String[servers];
  }

  /** Returns about the size of a signature with no path and no splice. */
  int bareSignatureBytes() {
    return setup.sealBytes() + (setup.mode() == SignMode.SPLICED ? 172 : 83);
  }

  /** Returns the name by which verifiers know a server. */
  String signer(int server) {
    String name = names[server];
    if (name == null) {
      name = Integer.toString(server);
      names[server] = name;
    }
    return name;
  }

  /**
   * Trusts a server's key, and returns a builder for its signing queue, which seals with the key as
   * wrapped by {@code wrap}. Its caches are sized for {@code queues} queues in one heap.
   */
  SignQueue.Builder signQueue(int server, int queues, UnaryOperator<Sealer> wrap) {
    Sealer key = keys.apply(server);
    trust.add(signer(server), new Counted(key.publicKey()));
    SealLimits sealLimits = setup.sealLimits();
    return SignQueue.builder(wrap.apply(key))
        .mode(setup.mode())
        .maxBatch(setup.batches() ? sealLimits.maxBatch() / setup.weight() : 1)
        .capacity(SIGN_CAPACITY / setup.weight(), 64 << 20)
        .linger(Duration.ofNanos(setup.lingerNanos()))
        .sealsPerSecond(sealLimits.sealsPerSecond())
        .sealsInFlight(sealLimits.sealsInFlight())
        .sealTimeout(FOR_EVER)
        .epochLength(Math.min(sealLimits.epochLength(), share(1 << 19, queues, 128)))
        .streams(share(1 << 18, queues, 128), 16 << 20);
  }

  /** Returns whether idle verifiers check unforced messages. Only spliced mode gains by waiting. */
  boolean isEager() {
    return setup.mode() != SignMode.SPLICED;
  }

  /** Returns a builder for a verifying queue, sized for {@code queues} queues in one heap. */
  VerifyQueue.Builder verifyQueue(int queues) {
    return VerifyQueue.builder(trust)
        .policy(isEager() ? Policy.EAGER : Policy.DEFERRED)
        .maxDelay(FOR_EVER)
        .rememberedEntries(share(1 << 16, queues, 8));
  }

  private static int share(int total, int queues, int least) {
    return Math.max(least, Math.min(65_536, total / queues));
  }

  private final class Counted extends VerifyingKey {
    private final VerifyingKey key;

    Counted(VerifyingKey key) {
      super(key.algorithm(), key.encoded());
      this.key = key;
    }

    @Override
    public boolean verifySeal(byte[] data, byte[] seal) {
      checks.incrementAndGet();
      return key.verifySeal(data, seal);
    }
  }
}
