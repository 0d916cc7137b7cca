package org.splicesig.replay.run;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.splicesig.SignMode;
import org.splicesig.replay.result.Run;
import org.splicesig.replay.result.Stage;
import org.splicesig.replay.traffic.Post;
import org.splicesig.verify.Verifier;
import org.splicesig.verify.VerifyQueue;
import org.splicesig.verify.VerifyStats;

/** Collects one run's counts and latencies, and decides whether it is overloaded. */
public final class Meter {
  /**
   * How a run is judged, in nanoseconds.
   *
   * @param length how long messages are sent for
   * @param warmUp latencies that begin before this are not recorded
   * @param overload a longer wait means that a queue is not keeping up
   * @param giveUp a longer wait ends the run
   * @param drain how long a queue may go on catching up once the messages have ended. In a short
   *     run, that is the only sign of overload.
   */
  public record Rules(long length, long warmUp, long overload, long giveUp, long drain) {
    private static final long SECOND = 1_000_000_000L;

    /** Returns the rules for a replay, which allow for a trace that ends in a burst. */
    public static Rules replay(long length, long slowestOperation, int patience) {
      long overload = overload(slowestOperation);
      return new Rules(
          length,
          0,
          overload,
          patience * overload,
          (length + overload) / 10 + 3 * slowestOperation);
    }

    /** Returns these rules for messages that are held for this long before they are queued. */
    public Rules allowing(long held) {
      return new Rules(length, warmUp, overload, giveUp, drain + held);
    }

    /** Overload is a wait of a second, as in Crosby and Wallach, or of 20 slow key operations. */
    static long overload(long slowestOperation) {
      return Math.max(SECOND, 20 * slowestOperation);
    }
  }

  private static final int PERIODS = 120;

  public final WaitHistogram signWaits = new WaitHistogram();
  public final WaitHistogram verifyWaits = new WaitHistogram();
  public final PeriodSeries signatures;
  public final PeriodSeries seals;
  public final PeriodSeries deliveries;
  public final PeriodSeries checks;
  final WaitHistogram lag = new WaitHistogram();
  final PeriodSeries messages;
  final PeriodSeries signBacklog;
  final PeriodSeries verifyBacklog;
  final SortedMap<Integer, Long> batchSizes = new TreeMap<>();
  final long[] signedBy;
  final long[] deliveredTo;
  private long signatureBytes;
  long receivedBytes;
  long busyNanos;
  long forcedForRoom;
  long lost;
  long verified;
  long forced;
  long forged;
  long rejected;
  long failed;

  private final Rules rules;
  private final IntFunction<String> names;
  private Run.@Nullable Overload overload;
  private long proofs;
  private double bytesPerDeferred;
  private long stoppedAt = -1;

  public Meter(Rules rules, int servers, IntFunction<String> names) {
    this.rules = rules;
    this.names = names;
    signatures = new PeriodSeries(rules.length, PERIODS);
    seals = new PeriodSeries(rules.length, PERIODS);
    deliveries = new PeriodSeries(rules.length, PERIODS);
    checks = new PeriodSeries(rules.length, PERIODS);
    messages = new PeriodSeries(rules.length, PERIODS);
    signBacklog = new PeriodSeries(rules.length, PERIODS);
    verifyBacklog = new PeriodSeries(rules.length, PERIODS);
    signedBy = new long[servers];
    deliveredTo = new long[servers];
  }

  /** Counts a message, or a list's messages, as signed {@code at} with a proof of these bytes. */
  void signed(Post post, @Nullable PostList list, long at, int bytes) {
    signatures.count(at, PostList.size(list));
    signatureBytes += bytes;
    proofs++;
    signedBy[post.home()] += PostList.size(list);
    if (list == null) {
      answered(Stage.SIGNING, post.home(), post.at(), at);
    } else {
      for (long sentAt : list.sentAt()) {
        answered(Stage.SIGNING, post.home(), sentAt, at);
      }
    }
  }

  /** Returns the share of the run for which a lone virtual core worked. */
  public double busyShare() {
    return Math.min(1, (double) busyNanos / rules.length);
  }

  /** Returns the signatures and bundles made. */
  public long proofs() {
    return proofs;
  }

  /** Records the latency from {@code since} to {@code at}, or zero if the answer came earlier. */
  void answered(Stage stage, int server, long since, long at) {
    if (since >= rules.warmUp) {
      (stage == Stage.SIGNING ? signWaits : verifyWaits).add(Math.max(0, at - since));
    }
    waited(stage, server, since, at);
  }

  /** Marks the run as overloaded, or stops it, if a wait is too long. It may be unfinished. */
  void waited(Stage stage, int server, long since, long now) {
    if (now - since > rules.giveUp) {
      stop(stage, server, now);
    } else if (overload == null
        && (now - since > rules.overload || now - Math.max(since, rules.length) > rules.drain)) {
      overload = new Run.Overload(stage, names.apply(server), now / 1e9, false);
    }
  }

  /** Ends the run early, as overloaded. */
  void stop(Stage stage, int server, long now) {
    if (stoppedAt < 0) {
      stoppedAt = now;
      overload =
          overload == null || overload.stage() != stage
              ? new Run.Overload(stage, names.apply(server), now / 1e9, true)
              : new Run.Overload(stage, overload.server(), overload.seconds(), true);
    }
  }

  /** Forces every message left in a real-time verifier, and waits for the verdicts. */
  void finish(Verifier verifier) {
    if (verifier instanceof VerifyQueue queue) {
      left(queue.stats());
    }
    verifier.forceAll().join();
  }

  /** Records a queue's memory for each waiting message, once the last message has arrived. */
  void left(VerifyStats stats) {
    bytesPerDeferred = (double) stats.depthBytes() / Math.max(1, stats.depth());
  }

  /** Returns a queue's own estimate of a deferred message's memory, or zero if it had none. */
  public double bytesPerDeferred() {
    return bytesPerDeferred;
  }

  /** Returns how many deferred messages were forced only to bound the replayer's memory. */
  public long forcedForRoom() {
    return forcedForRoom;
  }

  public double meanReceivedBytes() {
    return (double) receivedBytes / Math.max(1, deliveries.total());
  }

  long length() {
    return rules.length;
  }

  public boolean isStopped() {
    return stoppedAt >= 0;
  }

  public boolean isOverloaded() {
    return overload != null;
  }

  public double meanSignatureBytes() {
    return (double) signatureBytes / Math.max(1, signatures.total());
  }

  public Run run(SignMode mode, String algorithm, boolean realTime, boolean checksKnown) {
    long nanos = isStopped() ? Math.min(stoppedAt, rules.length) : rules.length;
    return new Run(
        mode,
        algorithm,
        nanos / 1e9,
        messages.total(),
        signatures.total(),
        seals.total(),
        deliveries.total(),
        lost,
        verified,
        forced,
        checksKnown ? checks.total() : null,
        forged,
        rejected,
        failed + signBacklog.total() + verifyBacklog.total(),
        overload,
        verifyWaits.latency(),
        signWaits.latency(),
        realTime ? lag.latency() : null,
        meanSignatureBytes(),
        Collections.unmodifiableSortedMap(batchSizes),
        busiest(),
        timeline(nanos));
  }

  private Run.Busiest busiest() {
    int busiest = 0;
    for (int server = 1; server < signedBy.length; server++) {
      if (signedBy[server] + deliveredTo[server] > signedBy[busiest] + deliveredTo[busiest]) {
        busiest = server;
      }
    }
    return new Run.Busiest(names.apply(busiest), signedBy[busiest], deliveredTo[busiest]);
  }

  private List<Run.Period> timeline(long until) {
    List<Run.Period> periods = new ArrayList<>();
    double each = (double) rules.length / PERIODS;
    for (int i = 0; i < PERIODS && (i == 0 || (i + 0.999) * each <= until); i++) {
      periods.add(
          new Run.Period(
              i * each / 1e9,
              messages.perSecond(i),
              seals.perSecond(i),
              checks.perSecond(i),
              signBacklog.highest(i),
              verifyBacklog.highest(i)));
    }
    return List.copyOf(periods);
  }
}
