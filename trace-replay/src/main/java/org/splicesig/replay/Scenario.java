package org.splicesig.replay;

import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.SignMode;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.keys.Algorithm;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.SigningKey;
import org.splicesig.replay.capacity.Prober;
import org.splicesig.replay.result.StreamChoice;
import org.splicesig.replay.run.Links;
import org.splicesig.replay.run.SealLimits;

/**
 * The federation that a trace is replayed on. Not thread-safe, and not to be changed while a {@link
 * Replayer} uses it. A value out of range throws {@link IllegalArgumentException} when it is set,
 * with a message that begins with the setting's flag.
 */
public final class Scenario {
  static final int DEFAULT_SERVERS = 8;
  static final int MAX_SERVERS = 100_000;
  private static final Duration MINUTE = Duration.ofMinutes(1);

  Set<SignMode> modes = EnumSet.allOf(SignMode.class);
  boolean namesModes;
  private StreamChoice stream = StreamChoice.CONVERSATION;
  boolean bundles;
  @Nullable Supplier<SplicesigClient> service;
  @Nullable Goal load;
  Algorithm algorithm = Algorithm.ED25519;
  @Nullable Sealer key;
  long sealLatencyNanos;
  @Nullable Double sealsPerSecond;
  int sealsInFlight = SealLimits.LOCAL.sealsInFlight();
  @Nullable Integer servers;
  boolean byDomain;
  long seed = 1;
  double speed = 1;
  int copies = 1;
  long maxGapNanos = Long.MAX_VALUE;
  long durationNanos = Long.MAX_VALUE;
  Links.Faults faults = Links.Faults.NONE;
  @Nullable Boolean virtualTime;
  @Nullable Long sealNanos;
  @Nullable Long checkNanos;
  @Nullable Long hashNanos;

  /** The number of messages in a capacity trial. Tests lower it. */
  int sample = Prober.SAMPLE;

  /** Creates the default scenario. */
  public Scenario() {}

  /**
   * Sets the modes to choose from. The default is all three and, in a capacity search, plain
   * signatures.
   */
  public Scenario modes(List<SignMode> modes) {
    if (modes.isEmpty()) {
      throw new IllegalArgumentException("mode must name at least one mode");
    }
    this.modes = EnumSet.copyOf(modes);
    namesModes = true;
    return this;
  }

  /** Sets what signers name as the stream. The default is the conversation. */
  public Scenario stream(StreamChoice stream) {
    this.stream = Objects.requireNonNull(stream, "stream");
    return this;
  }

  /**
   * Makes each server sign a list for each destination, with a bundle, whatever the stream. It
   * closes its lists a tenth less often than its key may seal, and at most once a millisecond.
   */
  public Scenario bundles() {
    bundles = true;
    return this;
  }

  /**
   * Models the queues as being in the service, which needs virtual time.
   *
   * @param trial gives a client of a service that runs in this process with a fast local key, which
   *     the caller must close. It is called at most once, to measure the service's costs, and not
   *     if the costs are counted in hashes.
   */
  public Scenario throughService(Supplier<SplicesigClient> trial) {
    service = Objects.requireNonNull(trial, "trial");
    return this;
  }

  /**
   * Makes a replay play the steady load that a goal is sized for, in place of the trace from start
   * to end. It then ignores the copies and the speed, and by default lasts about 30 seconds.
   */
  public Scenario load(Goal goal) {
    load = Objects.requireNonNull(goal, "goal");
    return this;
  }

  /** Gives each server a new key of this kind. The default is Ed25519. */
  public Scenario algorithm(Algorithm algorithm) {
    this.algorithm = Objects.requireNonNull(algorithm, "algorithm");
    key = null;
    return this;
  }

  /**
   * Makes every server sign with this key, which the caller must close. A sealer that is not a
   * {@code SigningKey}, such as a witness group, is first timed on up to 30 real seals. A real-time
   * run then calls that sealer, and a virtual-time run models it as a remote key.
   */
  public Scenario key(Sealer key) {
    this.key = Objects.requireNonNull(key, "key");
    return this;
  }

  /** Simulates an HSM or KMS: each seal takes this long, and none of the server's CPU. */
  public Scenario sealLatency(Duration latency) {
    sealLatencyNanos = Ranges.nanos("seal-latency", latency, Duration.ZERO, MINUTE);
    return this;
  }

  /**
   * Caps the seals of each server's key, however many queues share it. The default is the sealer's
   * own: none for a local key.
   */
  public Scenario sealsPerSecond(double rate) {
    sealsPerSecond = Ranges.number("seals-per-second", rate, 0.01, 1e9);
    return this;
  }

  /** Sets how many seals a server may await at once. The default is 4. */
  public Scenario sealsInFlight(int seals) {
    Ranges.number("seals-in-flight", seals, 1, 16);
    sealsInFlight = seals;
    return this;
  }

  /**
   * Spreads the users at random over this many servers. With 1, one service takes all the traffic.
   * The default is a server for each domain if every user's id has one and they differ, and
   * otherwise 8 at random.
   */
  public Scenario servers(int servers) {
    Ranges.number("servers", servers, 1, MAX_SERVERS);
    this.servers = servers;
    byDomain = false;
    return this;
  }

  /** Requires one server for each domain in the users' ids. The replay fails if it cannot be so. */
  public Scenario serversByDomain() {
    servers = null;
    byDomain = true;
    return this;
  }

  /** Sets the seed of every random choice. The default is 1. */
  public Scenario seed(long seed) {
    this.seed = seed;
    return this;
  }

  /** Plays the trace this many times as fast. A capacity search ignores this setting. */
  public Scenario speed(double speed) {
    this.speed = Ranges.number("speed", speed, 0.001, 1e12);
    return this;
  }

  /** Replays this many shifted copies at once. A capacity search chooses its own number. */
  public Scenario copies(int copies) {
    Ranges.number("copies", copies, 1, 1_000_000);
    this.copies = copies;
    return this;
  }

  /** Shortens each gap between messages to at most this, before the speed is applied. */
  public Scenario maxGap(Duration gap) {
    maxGapNanos = Ranges.nanos("max-gap", gap, Duration.ofNanos(1), Ranges.CENTURY);
    return this;
  }

  /** Ends a replay after this long, once the speed is applied. */
  public Scenario duration(Duration duration) {
    durationNanos = Ranges.nanos("duration", duration, Duration.ofNanos(1_000), Ranges.CENTURY);
    return this;
  }

  /**
   * Sets what the links between servers do. The default is to deliver everything at once.
   *
   * @param delay the time that each delivery takes
   * @param loss the share of deliveries that are dropped
   * @param reordering the share that are held back, by up to a second
   * @param forgery the share that are preceded by a forgery
   */
  public Scenario links(Duration delay, double loss, double reordering, double forgery) {
    faults =
        new Links.Faults(
            Ranges.nanos("link-delay", delay, Duration.ZERO, Duration.ofDays(1)),
            Ranges.number("loss", loss, 0, 1),
            Ranges.number("reorder", reordering, 0, 1),
            Ranges.number("forge", forgery, 0, 1));
    return this;
  }

  /**
   * Chooses the clock. By default a replay uses the real one if that takes at most a minute in all
   * and no cost is given, and a capacity search uses virtual time.
   */
  public Scenario virtualTime(boolean virtual) {
    virtualTime = virtual;
    return this;
  }

  /** Sets a seal's CPU time in virtual time, instead of measuring it. */
  public Scenario sealCost(Duration cost) {
    sealNanos = Ranges.nanos("seal-cost", cost, Duration.ZERO, MINUTE);
    return this;
  }

  /**
   * Sets a check's CPU time in virtual time, instead of measuring it. If {@link #sealCost} is set
   * too, nothing is measured, and so the result repeats exactly.
   */
  public Scenario checkCost(Duration cost) {
    checkNanos = Ranges.nanos("check-cost", cost, Duration.ZERO, MINUTE);
    return this;
  }

  /** Sets the CPU time of a 64-byte SHA-256. The queues' costs are then counted in hashes. */
  public Scenario hashCost(Duration cost) {
    hashNanos = Ranges.nanos("hash-cost", cost, Duration.ofNanos(10), Duration.ofMillis(1));
    return this;
  }

  StreamChoice streamChoice() {
    return bundles ? StreamChoice.SERVER : stream;
  }

  boolean hasOutsideSealer() {
    return key != null && !(key instanceof SigningKey);
  }

  boolean givesCosts() {
    return sealNanos != null || checkNanos != null || hashNanos != null;
  }
}
