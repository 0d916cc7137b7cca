package org.splicesig.benchmarks.threshold;

import static java.util.stream.Collectors.joining;

import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.splicesig.benchmarks.ResultTable;
import org.splicesig.threshold.protocol.Parameters;
import org.splicesig.threshold.protocol.ProtocolAbortException;
import org.splicesig.threshold.protocol.ThresholdCurve;

/**
 * Times threshold ECDSA's state machines on one thread, with no transport, and prints Markdown. It
 * takes about three minutes on a quiet machine. With the argument {@code quick} it takes seconds,
 * and shows only that it works.
 */
public final class ProtocolCosts {
  private static final List<Integer> SIZES =
      List.of(Parameters.FAST_XI, Parameters.CONSERVATIVE_XI);

  /** How much work each row measures, counted in two-party signatures. */
  private final int effort;

  private final ResultTable twoOfThree =
      new ResultTable(
          "2 of 3: both signers and assembly on one thread, in turn with the baselines; medians."
              + " The floor is the protocol's SHA-256 compressions at the JDK's best rate, one at a"
              + " time, plus its curve multiplications in BouncyCastle.");
  private final ResultTable setUp =
      new ResultTable(
          "Set-up on P-256, run once, with all parties on one thread. Bytes are bodies.");
  private final ResultTable signing =
      new ResultTable(
          "Signing on P-256; medians. \"All\" is every signer and assembly on one thread."
              + " Bytes are bodies and the fragment.");
  private final ResultTable latency =
      new ResultTable(
          "Simulated, from the coordinator's call to its result. Each party has a core, and its"
              + " steps cost what they measured. Each pair has its own link, with no loss, slow"
              + " start or TLS: "
              + SimulatedLinks.ALL.stream().map(ProtocolCosts::describe).collect(joining("; "))
              + ".");

  private ProtocolCosts(int effort) {
    this.effort = effort;
  }

  public static void main(String[] args) throws ProtocolAbortException, NoSuchAlgorithmException {
    boolean quick = List.of(args).equals(List.of("quick"));
    if (args.length > 0 && !quick) {
      System.err.println("usage: jmh-benchmarks/launch threshold.ProtocolCosts [quick]");
      System.exit(2);
    }
    ProtocolCosts costs = new ProtocolCosts(quick ? 3 : 75);
    costs.twoOfThree(ThresholdCurve.P256);
    for (int xi : SIZES) {
      for (int t : quick ? List.of(2) : List.of(2, 3, 4, 8, 16)) {
        costs.everybodySigns(new Group(new Parameters(ThresholdCurve.P256, t, t, xi)));
      }
    }
    // Last, so that the JIT has seen only one curve until now, as in a party's process.
    costs.twoOfThree(ThresholdCurve.SECP256K1);
    for (ResultTable table : List.of(costs.twoOfThree, costs.setUp, costs.signing, costs.latency)) {
      System.out.println(table.markdown());
    }
  }

  private record Turn(double whole, double hashing, double curve, double plain) {}

  private void twoOfThree(ThresholdCurve curve)
      throws ProtocolAbortException, NoSuchAlgorithmException {
    for (int xi : SIZES) {
      Parameters parameters = new Parameters(curve, 3, 2, xi);
      Baselines baselines = new Baselines(parameters);
      Group group = new Group(parameters);
      List<Turn> turns = new ArrayList<>();
      // A curve's first row warms up longer, since the JIT must compile that curve's arithmetic.
      int warmUp = xi == SIZES.get(0) ? 2 * effort : effort / 4;
      for (int i = 0; i < warmUp + effort; i++) {
        turns.add(
            new Turn(
                group.sign().totalMillis(),
                baselines.hashingMillis(),
                baselines.curveMillis(),
                baselines.plainSignatureMillis()));
      }
      turns.subList(0, warmUp).clear();
      twoOfThree
          .row("curve", baselines.algorithm.toString())
          .and("XI", xi)
          .and("signature, ms", median(turns, Turn::whole))
          .and("compressions", baselines.compressions)
          .and("hashing, ms", median(turns, Turn::hashing))
          .and("curve, ms", median(turns, Turn::curve))
          .and("÷ floor", median(turns, turn -> turn.whole / (turn.hashing + turn.curve)))
          .and("plain ECDSA, ms", median(turns, Turn::plain))
          .and("÷ plain", median(turns, turn -> turn.whole / turn.plain))
          .and("plain by", baselines.algorithm.provider());
      if (curve.equals(ThresholdCurve.P256)) {
        // The first group was set up before any warm-up, so time a new one.
        setUpRow(xi == SIZES.get(0) ? new Group(parameters) : group);
      }
    }
  }

  private void everybodySigns(Group group) throws ProtocolAbortException {
    setUpRow(group);
    int t = group.parameters.threshold();
    List<ProtocolRunCosts> runs = new ArrayList<>();
    for (int i = Math.max(3, effort / (t * (t - 1) / 2)); i > 0; i--) {
      runs.add(group.sign());
    }
    row(signing, group)
        .and("runs", runs.size())
        .and("all, ms", median(runs, ProtocolRunCosts::totalMillis))
        .and("a party, ms", median(runs, ProtocolRunCosts::millisPerParty))
        .and("a party sends, bytes", runs.get(0).bytesPerParty());
    ResultTable.Cells row = row(latency, group);
    for (SimulatedLinks network : SimulatedLinks.ALL) {
      row.and("sign: " + network.name() + ", ms", median(runs, run -> run.latencyMillis(network)));
    }
    for (SimulatedLinks network : SimulatedLinks.ALL) {
      row.and("set-up: " + network.name() + ", ms", group.setUp.latencyMillis(network));
    }
  }

  private void setUpRow(Group group) {
    row(setUp, group)
        .and("all, ms", group.setUp.totalMillis())
        .and("a party, ms", group.setUp.millisPerParty())
        .and("a party sends, bytes", group.setUp.bytesPerParty());
  }

  private static ResultTable.Cells row(ResultTable table, Group group) {
    Parameters parameters = group.parameters;
    return table
        .row("group", parameters.threshold() + " of " + parameters.parties())
        .and("XI", parameters.xi());
  }

  private static String describe(SimulatedLinks network) {
    return "%s, a round trip of %s ms at %s Mbit/s"
        .formatted(
            network.name(),
            ResultTable.text(network.roundTripMillis()),
            ResultTable.text(network.megabits()));
  }

  private static <T> double median(List<T> items, ToDoubleFunction<T> figure) {
    return items.stream().mapToDouble(figure).sorted().toArray()[items.size() / 2];
  }
}
