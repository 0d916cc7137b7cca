package org.splicesig.replay.run;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleSupplier;
import org.splicesig.Message;
import org.splicesig.SignMode;
import org.splicesig.SignQueue;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.VerifyingKey;
import org.splicesig.replay.result.StreamChoice;
import org.splicesig.replay.traffic.Post;
import org.splicesig.verify.VerifyQueue;

/** Times a key and the queues on this machine, using medians to exclude other processes' noise. */
public final class Calibration {
  private static final long INTERVAL_NANOS = 50_000_000;
  private static final int STEADY_INTERVALS = 5;
  private static final int MAX_INTERVALS = 75;

  /** Dummy data to seal, with the length of a head and its prefix. */
  private static final byte[] SEALED = new byte[162];

  private static final int LONG_BODY = 8192;
  private static final int MESSAGES = 2048;

  /** A receiver sees one in this many of a peer's messages, as in a fleet of eight. */
  private static final int SEEN = 7;

  private final Fleet fleet;
  private final Meter meter =
      new Meter(new Meter.Rules(1, 0, Post.NEVER, Post.NEVER, Post.NEVER), 2, i -> "");
  private final SignSubmitter outgoing;
  private final VerifySubmitter incoming =
      new VerifySubmitter(new ReplayBodies(false), false, meter, () -> 0, server -> {});
  private final SignQueue signer;
  private final VerifyQueue verifier;
  private final List<SignedPost> signedPosts = new ArrayList<>();
  private long posted;
  private double pathBytes;

  private Calibration(ModeSetup setup) {
    fleet = setup.fleet(2);
    outgoing =
        new SignSubmitter(StreamChoice.CONVERSATION, new ReplayBodies(false), meter, () -> 0);
    signer = fleet.signQueue(0, 1, key -> key).stepped().build();
    verifier = fleet.verifyQueue(1).stepped().build();
  }

  /** Returns the usual length of a key's seals. */
  public static int sealBytes(SigningKey key) {
    int length = key.seal(SEALED).join().length;
    // ECDSA's and DSA's vary by a byte or two, and a replay must repeat exactly.
    return switch (key.publicKey().algorithm()) {
      case "p256", "secp256k1", "dsa-2048", "dsa-3072" -> 71;
      case "p384" -> 103;
      default -> length;
    };
  }

  public static double seal(SigningKey key) {
    byte[] data = SEALED.clone();
    return nanosPerCall(
        4,
        () -> {
          data[0]++; // ML-DSA's time depends on what it signs.
          key.seal(data).join();
        });
  }

  public static double check(SigningKey key) {
    return check(key.publicKey(), SEALED, key.seal(SEALED).join());
  }

  static double check(VerifyingKey key, byte[] data, byte[] seal) {
    return nanosPerCall(
        4,
        () -> {
          if (!key.verifySeal(data, seal)) {
            throw new ReplayFailure("the key does not verify its own seal");
          }
        });
  }

  public static double hash() {
    return digest(65);
  }

  private static double digest(int bytes) {
    byte[] data = new byte[bytes];
    return nanosPerCall(256, () -> data[0] = Message.of(data).digest()[0]);
  }

  /** Adds the costs of the queues in one mode to those of a key and a hash. */
  public static QueueCosts queues(
      QueueCosts key, SignMode mode, StreamChoice stream, int sealBytes) {
    Calibration queues =
        new Calibration(new ModeSetup(mode, stream, SealLimits.LOCAL, sealBytes, key, null, null));
    double bodyByte = digest(LONG_BODY) / LONG_BODY;
    double signAlone = settled(() -> queues.sign(1));
    double head = settled(() -> queues.verify(1)) - queues.pathBytes * key.hash() / 32;
    if (mode == SignMode.SIMPLE) {
      return new QueueCosts(
          key.seal(), key.check(), key.hash(), bodyByte, signAlone, 0, head, head);
    }
    double signMessage = settled(() -> queues.sign(MESSAGES));
    double verifyMessage = settled(() -> queues.verify(MESSAGES));
    return new QueueCosts(
        key.seal(),
        key.check(),
        key.hash(),
        bodyByte,
        Math.max(0, signAlone - signMessage),
        signMessage,
        Math.max(0, head),
        verifyMessage);
  }

  /** Signs 2,048 messages in batches of this size, and returns the nanoseconds for each message. */
  private double sign(int batch) {
    signedPosts.clear();
    int streams = fleet.setup.stream() == StreamChoice.SERVER ? SEEN : SEEN * MESSAGES;
    long start = System.nanoTime();
    for (int i = 1; i <= MESSAGES; i++, posted++) {
      outgoing.submit(new Post(0, posted, 0, posted % streams, 0, new int[0], new long[0]), signer);
      if (i % batch == 0) {
        signer.process();
        outgoing.collect(signedPosts::add);
      }
    }
    signedPosts.forEach(outgoing::count);
    return (double) (System.nanoTime() - start) / MESSAGES;
  }

  /** Signs new batches, verifies one message in seven, and returns the nanoseconds for each. */
  private double verify(int batch) {
    sign(batch);
    List<SignedPost> seen =
        signedPosts.stream().filter(signedPost -> signedPost.post().id() % SEEN == 0).toList();
    pathBytes = Math.max(0, seen.get(0).signature().length - fleet.bareSignatureBytes());
    long start = System.nanoTime();
    for (SignedPost signedPost : seen) {
      Arrival arrival =
          new Arrival(0, 0, 1, signedPost.post().id(), 0, signedPost.signature(), 0, false);
      incoming.submit(arrival, fleet.signer(0), verifier);
      verifier.process();
      incoming.collect();
    }
    return (double) (System.nanoTime() - start) / seen.size();
  }

  /** Times {@code work} in rounds of this many calls. */
  private static double nanosPerCall(int calls, Runnable work) {
    return settled(
        () -> {
          long start = System.nanoTime();
          for (int i = 0; i < calls; i++) {
            work.run();
          }
          return (double) (System.nanoTime() - start) / calls;
        });
  }

  /** Repeats a measurement in intervals of 50 ms, until the JIT stops making it faster. */
  private static double settled(DoubleSupplier round) {
    List<Double> intervals = new ArrayList<>();
    double best = Double.POSITIVE_INFINITY;
    for (int steady = 0; steady < STEADY_INTERVALS && intervals.size() < MAX_INTERVALS; ) {
      long cpuBefore = cpuNanos();
      long start = System.nanoTime();
      List<Double> rounds = new ArrayList<>();
      while (rounds.isEmpty() || System.nanoTime() - start < INTERVAL_NANOS) {
        rounds.add(round.getAsDouble());
      }
      double interval = median(rounds);
      intervals.add(interval);
      boolean compiling = cpuNanos() - cpuBefore > 1.5 * (System.nanoTime() - start);
      steady = compiling || interval < 0.9 * best ? 0 : steady + 1;
      best = Math.min(best, interval);
    }
    // Use the fastest intervals: others include page faults from heap growth, unlike a warm server.
    return median(intervals.stream().sorted().limit(STEADY_INTERVALS).toList());
  }

  private static long cpuNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO).toNanos();
  }

  private static double median(List<Double> values) {
    return values.stream().sorted().toList().get(values.size() / 2);
  }
}
