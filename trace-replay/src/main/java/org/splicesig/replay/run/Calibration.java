package org.splicesig.replay.run;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;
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
  private static final long INTERVAL_NANOS = 30_000_000;
  private static final int STEADY_INTERVALS = 4;
  private static final int MAX_INTERVALS = 40;

  /** How long one measurement may wait for the JIT in all. */
  private static final long MAX_WAIT_NANOS = 6_000_000_000L;

  /** Dummy data to seal, with the length of a head and its prefix. */
  private static final byte[] SEALED = new byte[162];

  private static final int LONG_BODY = 8192;
  private static final int MESSAGES = 1024;
  private static final int LONG_LIST = 128;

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
    outgoing = new SignSubmitter(new ReplayBodies(false), meter, () -> 0);
    signer = fleet.signQueue(0, 1, key -> key).linger(Duration.ZERO).stepped().build();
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
    byte[] data = new byte[65];
    return nanosPerCall(256, () -> data[0] = Message.of(data).digest()[0]);
  }

  /** Adds the costs of the queues in one mode to those of a key and a hash. */
  public static QueueCosts queues(
      QueueCosts key, SignMode mode, StreamChoice stream, boolean bundles, int sealBytes) {
    Calibration queues =
        new Calibration(
            new ModeSetup(mode, stream, SealLimits.LOCAL, sealBytes, key, null, null, bundles, 1));
    byte[] body = new byte[LONG_BODY];
    int list = bundles ? LONG_LIST : 1;
    List<DoubleSupplier> rounds = new ArrayList<>();
    rounds.add(timed(4, () -> body[0] = Message.of(body).digest()[0]));
    rounds.add(() -> queues.sign(1, 1));
    rounds.add(() -> queues.verify(1, 1) - queues.pathBytes * key.hash() / 32);
    if (mode != SignMode.SIMPLE) {
      rounds.add(() -> queues.sign(MESSAGES, list));
      rounds.add(() -> queues.verify(MESSAGES, list));
    }
    if (mode != SignMode.SIMPLE && bundles) {
      rounds.add(() -> queues.sign(MESSAGES, 1));
    }
    double[] nanos = settled(rounds.toArray(DoubleSupplier[]::new));
    double head = Math.max(0, nanos[2]);
    double signMessage = mode == SignMode.SIMPLE ? 0 : nanos[3];
    double signList = nanos.length > 5 ? Math.max(0, nanos[5] - signMessage) : 0;
    return new QueueCosts(
        key.seal(),
        key.check(),
        key.hash(),
        nanos[0] / LONG_BODY,
        Math.max(0, nanos[1] - signList - signMessage),
        signList,
        signMessage,
        head,
        mode == SignMode.SIMPLE ? head : nanos[4],
        0);
  }

  /** Signs messages in batches and lists of these sizes, and returns the nanoseconds for each. */
  private double sign(int batch, int listSize) {
    signedPosts.clear();
    int streams = fleet.setup.stream() == StreamChoice.SERVER ? SEEN : SEEN * MESSAGES;
    PostList list = fleet.setup.bundles() ? new PostList(new long[listSize], listSize) : null;
    long start = System.nanoTime();
    for (int i = listSize; i <= MESSAGES; i += listSize, posted++) {
      Post post = new Post(0, posted, 0, posted % streams, 0, new int[0], new long[0]);
      outgoing.submit(new Outgoing(post, list), signer);
      if (i % batch == 0) {
        signer.process();
        outgoing.collect(signedPosts::add);
      }
    }
    signedPosts.forEach(outgoing::count);
    return (double) (System.nanoTime() - start) / MESSAGES;
  }

  /** Signs anew, verifies one proof in seven, and returns the nanoseconds for each message. */
  private double verify(int batch, int listSize) {
    sign(batch, listSize);
    List<SignedPost> seen =
        signedPosts.stream().filter(signedPost -> signedPost.post().id() % SEEN == 0).toList();
    pathBytes = Math.max(0, seen.get(0).signature().length - fleet.bareSignatureBytes());
    long start = System.nanoTime();
    for (SignedPost one : seen) {
      Arrival arrival =
          new Arrival(0, 0, 1, one.post().id(), 0, one.signature(), 0, false, one.list());
      incoming.submit(arrival, fleet.signer(0), verifier);
      verifier.process();
      incoming.collect();
    }
    return (double) (System.nanoTime() - start) / seen.size() / listSize;
  }

  private static double nanosPerCall(int calls, Runnable work) {
    return settled(timed(calls, work))[0];
  }

  /** Returns a round of this many calls, which gives the nanoseconds for each. */
  private static DoubleSupplier timed(int calls, Runnable work) {
    return () -> {
      long start = System.nanoTime();
      for (int i = 0; i < calls; i++) {
        work.run();
      }
      return (double) (System.nanoTime() - start) / calls;
    };
  }

  /**
   * Repeats measurements in intervals of 30 ms, until the JIT stops making any of them faster. They
   * take turns in each interval, so that they all warm up at once.
   */
  static double[] settled(DoubleSupplier... rounds) {
    List<double[]> intervals = new ArrayList<>();
    double[] best = new double[rounds.length];
    Arrays.fill(best, Double.POSITIVE_INFINITY);
    long deadline = System.nanoTime() + MAX_WAIT_NANOS;
    int steady = 0;
    boolean compiled = false;
    while ((steady < STEADY_INTERVALS || compiled) && intervals.size() < MAX_INTERVALS) {
      double[] interval = new double[rounds.length];
      boolean faster = false;
      for (int i = 0; i < rounds.length; i++) {
        interval[i] = median(rounds[i], INTERVAL_NANOS / rounds.length);
        faster |= interval[i] < 0.9 * best[i];
        best[i] = Math.min(best[i], interval[i]);
      }
      intervals.add(interval);
      steady = faster ? 0 : steady + 1;
      compiled = awaitCompiler(deadline);
    }
    // Use the fastest intervals: others include page faults from heap growth, unlike a warm server.
    return IntStream.range(0, rounds.length)
        .mapToDouble(
            i ->
                median(
                    intervals.stream()
                        .map(all -> all[i])
                        .sorted()
                        .limit(STEADY_INTERVALS)
                        .toList()))
        .toArray();
  }

  private static double median(DoubleSupplier round, long nanos) {
    List<Double> values = new ArrayList<>();
    for (long start = System.nanoTime(); values.isEmpty() || System.nanoTime() - start < nanos; ) {
      values.add(round.getAsDouble());
    }
    return median(values);
  }

  /** Sleeps while the JIT's threads use the CPU, and returns whether they did. */
  private static boolean awaitCompiler(long deadline) {
    boolean waited = false;
    for (; System.nanoTime() - deadline < 0; waited = true) {
      long before = cpuNanos();
      LockSupport.parkNanos(INTERVAL_NANOS);
      if (cpuNanos() == before) {
        break;
      }
    }
    return waited;
  }

  private static long cpuNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO).toNanos();
  }

  private static double median(List<Double> values) {
    return values.stream().sorted().toList().get(values.size() / 2);
  }
}
