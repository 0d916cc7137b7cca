package org.splicesig.cosign.sim;

import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.splicesig.cosign.Protocol;
import org.splicesig.cosign.bls.BlsSignature;
import org.splicesig.cosign.round.Cosi;
import org.splicesig.cosign.round.CosiLeader;
import org.splicesig.cosign.round.Handel;
import org.splicesig.cosign.round.RoundDefaults;
import org.splicesig.internal.Require;

/**
 * Runs a witness group's own protocol code in virtual time, to help choose a group's size and
 * settings. The same settings always give the same result.
 *
 * <pre>{@code
 * RoundResult round = Simulation.of(2048, costs).threshold(1500).fault(DEAD, 0.01).run();
 * }</pre>
 *
 * <p>Each member has one processor and one link. Connections are already open, and handling a
 * message costs no processor time. Every honest member's result is verified, and an invalid one
 * throws {@link AssertionError}. Not thread-safe. A setting out of range throws {@link
 * IllegalArgumentException}.
 */
public final class Simulation {
  /** More than a roster may have, to show how the protocols scale. */
  public static final int MAX_MEMBERS = 65_536;

  /** Handel and the complete graph keep state for pairs of members, and so allow fewer. */
  public static final int MAX_MESHED_MEMBERS = 8192;

  /** The same default as a real group has. */
  public static final Duration DEFAULT_TIMEOUT = RoundDefaults.TIMEOUT;

  /** The upper limit of every duration setting. */
  public static final Duration LONGEST = Duration.ofHours(1);

  /** Allows for rounding: in floating point, 0.29 * 100 is just under 29. */
  static final double SLACK = 1e-9;

  private final int members;
  private final MemberCosts costs;
  private final Map<WitnessFault, Double> fractions = new EnumMap<>(WitnessFault.class);
  private final Map<Integer, WitnessFault> placed = new TreeMap<>();
  private Protocol protocol = Protocol.COSI;
  private boolean completeGraph;
  private long period = Handel.PERIOD_NANOS;
  private double loss;
  private int signatureBytes = BlsSignature.BYTES;
  private int threshold;
  private int branching = RoundDefaults.BRANCHING;
  private long patience = RoundDefaults.PATIENCE.toNanos();
  private long timeout = DEFAULT_TIMEOUT.toNanos();
  private Geography geography = Regions::place;
  private long bitsPerSecond = 100_000_000;
  private long slowness = Duration.ofSeconds(1).toNanos();
  private boolean realBls;
  private long seed;

  private Simulation(int members, MemberCosts costs) {
    this.members = members;
    this.costs = costs;
    threshold = members;
  }

  /** Starts configuring a simulation of {@code members} members, including the leader. */
  public static Simulation of(int members, MemberCosts costs) {
    return new Simulation(Require.inRange("the number of members", members, 1, MAX_MEMBERS), costs);
  }

  /** The default is CoSi. */
  public Simulation protocol(Protocol protocol) {
    this.protocol = protocol;
    completeGraph = false;
    return this;
  }

  /**
   * Replaces the protocol by a baseline that no real group runs: every witness sends its signature
   * to all, and each member checks them one by one. For a leader that alone collects them all, use
   * CoSi with a branching of the group's size.
   */
  public Simulation completeGraph() {
    completeGraph = true;
    return this;
  }

  /** The time between a Handel witness's messages at a level, from 1 ms. The default is 20 ms. */
  public Simulation period(Duration time) {
    if (nanos("the period", time) < 1_000_000) {
      throw new IllegalArgumentException("the period must be at least 1 ms");
    }
    period = time.toNanos();
    return this;
  }

  /** Loses this fraction of the messages between Handel's witnesses. The default is none. */
  Simulation loss(double fraction) {
    loss = fraction(fraction);
    return this;
  }

  /** What a signature takes up in a message, to 1,024 bytes. The default is the real 96. */
  public Simulation signatureBytes(int bytes) {
    signatureBytes = Require.inRange("a signature's size", bytes, 1, 1024);
    return this;
  }

  /** The fewest signers, the leader included. The default is all. */
  public Simulation threshold(int signers) {
    threshold = Require.inRange("the threshold", signers, 1, members);
    return this;
  }

  /** The most children of a member in CoSi's tree. The default is 16. */
  public Simulation branching(int children) {
    branching = Require.inRange("the branching", children, 2, MAX_MEMBERS);
    return this;
  }

  /** The time allowed for each level of the tree. The default is 1 s. */
  public Simulation patience(Duration time) {
    Require.positiveNanos("the patience", time);
    patience = nanos("the patience", time);
    return this;
  }

  /** When the leader stops waiting. Handel's witnesses try for 90% of it. The default is 8 s. */
  public Simulation timeout(Duration time) {
    timeout = nanos("the timeout", time);
    return this;
  }

  /**
   * Puts all members equally far apart. By default they are scattered over eleven AWS regions, with
   * the round trips in Appendix B of the Handel paper.
   */
  public Simulation roundTrip(Duration time) {
    geography = Geography.uniform(Duration.ofNanos(nanos("the round trip", time)));
    return this;
  }

  /** The speed of each member's link, each way. The default is 100 Mbit/s. */
  public Simulation megabitsPerSecond(int speed) {
    bitsPerSecond = Require.inRange("the link's speed", speed, 1, 1_000_000) * 1_000_000L;
    return this;
  }

  /** What a slow member adds to each of its round trips. The default is 1 s. */
  Simulation slowness(Duration time) {
    slowness = nanos("the slowness", time);
    return this;
  }

  /** Gives a fault to this fraction of the members, rounded down. The seed says which. */
  public Simulation fault(WitnessFault fault, double fraction) {
    fractions.put(fault, fraction(fraction));
    return this;
  }

  /** Gives a fault to one witness, besides those that the seed chooses. */
  Simulation faultAt(int member, WitnessFault fault) {
    placed.put(Require.inRange("a faulty member", member, 1, members - 1), fault);
    return this;
  }

  /**
   * Whether to make and verify real signatures. By default a cheap token stands in for each. The
   * clock is charged the given costs either way.
   */
  public Simulation realBls(boolean real) {
    realBls = real;
    return this;
  }

  /** Decides the members' faults and regions, and Handel's shuffle. The default is 0. */
  public Simulation seed(long seed) {
    this.seed = seed;
    return this;
  }

  /**
   * Runs one round, whose leader knows of no fault beforehand.
   *
   * @throws IllegalArgumentException if there are more faults than witnesses, or too many members
   *     for the protocol
   */
  public RoundResult run() {
    return run(1).get(0);
  }

  /** Runs up to 1,000 rounds in turn. The faults stay, and the leader remembers who failed. */
  public List<RoundResult> run(int rounds) {
    Require.inRange("the number of rounds", rounds, 1, 1000);
    RoundSetup setup = setup();
    if (completeGraph || protocol != Protocol.COSI) {
      Require.inRange("the number of members, except in CoSi,", members, 1, MAX_MESHED_MEMBERS);
    }
    BitSet suspects = new BitSet();
    return IntStream.range(0, rounds).mapToObj(round -> runRound(setup, suspects)).toList();
  }

  private RoundResult runRound(RoundSetup setup, BitSet suspects) {
    SimulatedGroup<?> group = SimulatedGroup.of(setup);
    if (completeGraph) {
      new CompleteGraphSimulator<>(group).lead();
    } else if (protocol == Protocol.COSI) {
      new CosiSimulator<>(group, new Cosi.Terms(branching, patience)).lead(suspects);
    } else {
      new HandelSimulator<>(group, period, loss).lead();
    }
    return group.run();
  }

  private RoundSetup setup() {
    List<Integer> honest = new ArrayList<>(IntStream.range(1, members).boxed().toList());
    honest.removeAll(placed.keySet());
    Collections.shuffle(honest, new Random(seed));
    Iterator<Integer> next = honest.iterator();
    Map<Integer, WitnessFault> faults = new TreeMap<>(placed);
    fractions.forEach(
        (fault, fraction) -> {
          for (int left = count(fraction, members); left > 0; left--) {
            if (!next.hasNext()) {
              throw new IllegalArgumentException(
                  "there are more faults than witnesses\nLower the fractions.");
            }
            faults.put(next.next(), fault);
          }
        });
    CosiLeader.Goal goal = new CosiLeader.Goal(members, threshold, timeout);
    return new RoundSetup(
        goal, costs, geography, bitsPerSecond, faults, slowness, signatureBytes, realBls, seed);
  }

  static int count(double fraction, int members) {
    return (int) (fraction * members + SLACK);
  }

  private static double fraction(double fraction) {
    if (!(fraction >= 0 && fraction <= 1)) {
      throw new IllegalArgumentException("a fraction must be from 0 to 1, not " + fraction);
    }
    return fraction;
  }

  static long nanos(String name, Duration time) {
    if (time.isNegative() || time.compareTo(LONGEST) > 0) {
      throw new IllegalArgumentException(name + " must be from zero to an hour, not " + time);
    }
    return time.toNanos();
  }
}
