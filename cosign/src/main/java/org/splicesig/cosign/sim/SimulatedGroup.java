package org.splicesig.cosign.sim;

import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.splicesig.cosign.Absence;
import org.splicesig.cosign.round.AggregateScheme;
import org.splicesig.cosign.round.Contribution;
import org.splicesig.cosign.round.Cosi;
import org.splicesig.cosign.round.RoundOutcome;

/** One round's machines and network. Of the faults, it models only dead and slow members. */
final class SimulatedGroup<S> {
  final RoundSetup setup;

  final Random random;

  /** Using this costs no simulated time, unlike using {@link #scheme}. */
  final GroupSignatures<S> signatures;

  private final VirtualEventQueue events = new VirtualEventQueue();
  private final Map<Integer, MemberResult> finishes = new TreeMap<>();
  private final SimulatedMachine[] nodes;
  private final @Nullable WitnessFault[] faults;
  private final Geography.Delays delays;

  private @Nullable RoundOutcome<S> outcome;
  private long finished;

  SimulatedGroup(RoundSetup setup, GroupSignatures<S> signatures) {
    this.setup = setup;
    this.signatures = signatures;
    int members = setup.goal().members();
    long checkNanos = setup.costs().check().toNanos();
    nodes = new SimulatedMachine[members];
    Arrays.setAll(nodes, member -> new SimulatedMachine(events, checkNanos, setup.bitsPerSecond()));
    faults = new WitnessFault[members];
    setup.faults().forEach((member, fault) -> faults[member] = fault);
    // Not the seed itself, from which the faults were drawn.
    random = new Random(~setup.seed());
    delays = setup.geography().place(members, random);
  }

  static SimulatedGroup<?> of(RoundSetup setup) {
    int members = setup.goal().members();
    return setup.realBls()
        ? new SimulatedGroup<>(setup, BlsSignatures.generate(members))
        : new SimulatedGroup<>(setup, new FakeSignatures(members, new Random(setup.seed())));
  }

  SimulatedMachine node(int member) {
    return nodes[member];
  }

  @Nullable WitnessFault fault(int member) {
    return faults[member];
  }

  boolean isHonest(int member) {
    return faults[member] == null || faults[member] == WitnessFault.SLOW;
  }

  Cosi.Reply<S> refusal(int member) {
    return Cosi.Reply.absent(member, Absence.Cause.REFUSED, "simulated refusal");
  }

  /** Runs {@code delivery} when a message has arrived, which for a dead member is never. */
  void send(int from, int to, int bytes, Runnable delivery) {
    long sent = nodes[from].transmit(bytes);
    if (faults[to] != WitnessFault.DEAD) {
      SimulatedMachine receiver = nodes[to];
      events.at(sent + delay(from, to), () -> receiver.receive(bytes, delivery));
    }
  }

  long delay(int from, int to) {
    return delays.oneWayNanos(from, to) + lag(from) + lag(to);
  }

  private long lag(int member) {
    return faults[member] == WitnessFault.SLOW ? setup.slownessNanos() / 2 : 0;
  }

  /** Returns a member's signature, at no cost: {@link #examine} charges for making it. */
  Contribution<S> signature(int member) {
    return Contribution.of(member, signatures.sign(member));
  }

  /**
   * Charges a member for what comes before its signature, and then runs a task. The leader only
   * signs. A witness checks the leader's signature and the last entry's seal, and waits for its
   * journal.
   */
  void examine(int member, Runnable then) {
    MemberCosts costs = setup.costs();
    SimulatedMachine node = nodes[member];
    node.chargeChecks(member == 0 ? 0 : 2);
    long signed = node.charge(costs.sign().toNanos());
    events.at(signed + (member == 0 ? 0 : costs.journal().toNanos()), then);
  }

  /** Returns the scheme that charges a member for its additions. Its loop charges for pairings. */
  AggregateScheme<S> scheme(int member) {
    SimulatedMachine node = nodes[member];
    long addSignature = setup.costs().addSignature().toNanos();
    long addKey = setup.costs().addKey().toNanos();
    return new AggregateScheme<>() {
      @Override
      public S add(S a, S b) {
        node.charge(addSignature);
        return signatures.add(a, b);
      }

      @Override
      public boolean verify(BitSet signers, S signature) {
        int present = signers.cardinality();
        node.charge(addKey * Math.min(present, nodes.length - present));
        return signatures.verify(signers, signature);
      }
    };
  }

  /** Ends the round for its leader. */
  void finish(RoundOutcome<S> ending) {
    finish(ending, events.now());
  }

  void finish(RoundOutcome<S> ending, long nanos) {
    finish(0, ending.total(), nanos);
    outcome = ending;
    finished = nanos;
  }

  /** Ends the round for an honest member, whose sum must be valid. */
  void finish(int member, Contribution<S> total, long nanos) {
    if (!signatures.verify(total.signers(), total.signature())) {
      throw new AssertionError("member " + member + " ended with an invalid signature");
    }
    note(member, total, nanos);
  }

  /** Ends the round for everybody, where only the leader gets a result. */
  void finishForAll(RoundOutcome<S> ending) {
    finish(ending);
    for (int member = 1; member < nodes.length; member++) {
      if (isHonest(member)) {
        note(member, ending.total(), finished);
      }
    }
  }

  private void note(int member, Contribution<S> total, long nanos) {
    boolean reached = total.weight() >= setup.goal().threshold();
    MemberResult finish =
        new MemberResult(member, reached, Duration.ofNanos(nanos), nodes[member].usage());
    if (finishes.put(member, finish) != null) {
      throw new AssertionError("the round ended twice for member " + member);
    }
  }

  /** Runs until nothing is left to happen. */
  void settle() {
    events.run();
  }

  RoundResult run() {
    settle();
    if (outcome == null) {
      throw new AssertionError("the round never ended");
    }
    Contribution<S> total = outcome.total();
    return new RoundResult(
        total.weight() >= setup.goal().threshold(),
        Duration.ofNanos(finished),
        total.signers().stream().boxed().toList(),
        List.copyOf(outcome.absences()),
        Collections.unmodifiableMap(setup.faults()),
        List.copyOf(finishes.values()),
        Arrays.stream(nodes).map(SimulatedMachine::usage).toList());
  }
}
