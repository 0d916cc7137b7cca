package org.splicesig.cosign.sim;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.splicesig.cosign.round.Contribution;
import org.splicesig.cosign.round.HandelMessage;
import org.splicesig.cosign.round.RoundOutcome;

/**
 * The Handel paper's baseline: every witness sends its signature to every member, and each member
 * checks them one by one until it has the threshold.
 *
 * <p>Only the announcement is simulated as events. What a member receives after that never changes
 * what it sends, so each member's round is computed separately from its sorted arrivals.
 */
final class CompleteGraphSimulator<S> {
  /** An arrival is a long, with its time in the high bits and its sender in these low bits. */
  private static final int SENDER_BITS = 16;

  private final SimulatedGroup<S> group;
  private final RoundMessageSizes sizes;
  private final int members;
  private final int bytes;

  /** When each member has signed, or -1 if it never does. */
  private final long[] ready;

  private final List<S> sent = new ArrayList<>();
  private final BitSet valid = new BitSet();

  CompleteGraphSimulator(SimulatedGroup<S> group) {
    this.group = group;
    sizes = RoundMessageSizes.ofHandel(group.setup);
    members = group.setup.goal().members();
    ready = new long[members];
    Arrays.fill(ready, -1);
    for (int member = 0; member < members; member++) {
      Contribution<S> own = group.signature(member);
      WitnessFault fault = group.fault(member);
      S signature =
          fault == WitnessFault.INVALID || fault == WitnessFault.OVERREACHING
              ? group.signatures.add(own.signature(), own.signature())
              : own.signature();
      sent.add(signature);
      valid.set(member, group.signatures.verify(own.signers(), signature));
    }
    Contribution<S> one = Contribution.of(members - 1, sent.get(0));
    bytes =
        sizes.note(
            members - 1, new HandelMessage<>(one, one.signature(), HandelMessage.State.GATHERING));
  }

  void lead() {
    group.examine(0, this::announce);
    group.settle();
    for (int member = 0; member < members; member++) {
      if (member > 0 && ready[member] >= 0) {
        group.node(member).meter(members - 1, 0, bytes);
      }
      if (group.isHonest(member)) {
        gather(member, arrivals(member));
      }
    }
  }

  private void announce() {
    ready[0] = group.node(0).nanoTime();
    for (int next = 1; next < members; next++) {
      int member = next;
      Runnable signed = () -> ready[member] = group.node(member).nanoTime();
      group.send(
          0,
          member,
          sizes.announcement(member, new BitSet()),
          group.fault(member) == WitnessFault.REFUSING
              ? () -> {}
              : () -> group.examine(member, signed));
    }
  }

  /** Each sender starts with the member after itself, so that no receiver gets all at once. */
  private long[] arrivals(int member) {
    long each = group.node(member).linkNanos(bytes);
    long[] arrivals = new long[members];
    int count = 0;
    for (int from = 1; from < members; from++) {
      if (from != member && ready[from] >= 0) {
        long left = ready[from] + each * Math.floorMod(member - from, members);
        arrivals[count++] = ((left + group.delay(from, member)) << SENDER_BITS) | from;
      }
    }
    Arrays.sort(arrivals, 0, count);
    return Arrays.copyOf(arrivals, count);
  }

  private void gather(int member, long[] arrivals) {
    SimulatedMachine node = group.node(member);
    long check = group.setup.costs().check().toNanos();
    long add = group.setup.costs().addSignature().toNanos();
    long deadline = ready[member] + group.setup.goal().timeoutNanos();
    long each = node.linkNanos(bytes);

    // The leader's signature came with the announcement.
    BitSet signers = new BitSet();
    signers.set(0);
    signers.set(member);
    S sum = member == 0 ? sent.get(0) : group.signatures.add(sent.get(0), sent.get(member));
    int wanted = group.setup.goal().threshold() - signers.cardinality();
    long now = ready[member];
    long received = 0;
    int checked = 0;
    for (; wanted > 0 && checked < arrivals.length; checked++) {
      received = Math.max(arrivals[checked] >> SENDER_BITS, received + each);
      now = Math.max(now, received) + check;
      if (now > deadline) {
        break;
      }
      int from = (int) (arrivals[checked] & ((1 << SENDER_BITS) - 1));
      if (valid.get(from)) {
        signers.set(from);
        sum = group.signatures.add(sum, sent.get(from));
        now += add;
        node.charge(add);
        wanted--;
      }
    }
    long end = Math.min(now, deadline);
    int arrived = (int) Arrays.stream(arrivals).filter(at -> at >> SENDER_BITS <= end).count();
    node.chargeChecks(checked);
    node.meter(0, arrived, bytes);
    Contribution<S> total = new Contribution<>(signers, sum);
    if (member == 0) {
      group.finish(new RoundOutcome<>(total, List.of()), end);
    } else {
      group.finish(member, total, end);
    }
    node.meter(0, arrivals.length - arrived, bytes);
  }
}
