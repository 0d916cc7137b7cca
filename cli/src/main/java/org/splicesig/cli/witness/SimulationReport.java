package org.splicesig.cli.witness;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.splicesig.cli.io.Json;
import org.splicesig.cli.io.Shell;
import org.splicesig.cli.witness.SimulateCommand.SimulatedProtocol;
import org.splicesig.cosign.sim.MemberResult;
import org.splicesig.cosign.sim.MemberUsage;
import org.splicesig.cosign.sim.Population;
import org.splicesig.cosign.sim.RoundResult;

/** Prints a simulated round's results and assumptions. */
@SuppressWarnings("AnnotateFormatMethod") // The annotation is not on this module's path.
record SimulationReport(
    SimulatedProtocol protocol, Population group, Model model, RoundResult result) {
  /** The assumptions. A null {@code roundTrip} means the times between 11 AWS regions. */
  record Model(
      long seed,
      Duration check,
      boolean measured,
      boolean realBls,
      @Nullable Duration roundTrip,
      Duration timeout) {}

  void printText(Shell shell) throws IOException {
    shell.println(
        format(
            "Simulated %s round of %,d nodes (seed %d): %s.",
            protocol,
            group.members(),
            model.seed,
            result.completed() ? "completed" : "NOT completed"));
    if (!result.completed()) {
      shell.println(shortfall());
    }
    shell.println("");
    line(
        shell,
        "faults",
        "%,d dead, %,d Byzantine%s, %,d slow",
        group.dead(),
        group.byzantine(),
        group.byzantine() > 0 ? " (" + group.attack() + ")" : "",
        group.slow());
    line(
        shell,
        "threshold",
        "%,d signers%s",
        group.signersNeeded(),
        group.threshold() == null ? ", by default 99% of the honest nodes" : "");
    line(shell, "leader", "%,d signers after %,.0f ms", result.signers().size(), leaderMillis());
    if (protocol != SimulatedProtocol.COSI) {
      line(shell, "finished", "%,d of %,d honest nodes", finished(), group.honest());
      double mean = result.millis().getAverage();
      line(shell, "time", "mean %,.0f ms, longest %,.0f ms", mean, result.millis().getMax());
    }
    shell.println("\nAn honest node's mean, until it finished or gave up (and in all):");
    spent(shell, "bytes sent", MemberUsage::bytesSent);
    spent(shell, "messages", MemberUsage::messagesSent);
    spent(shell, "checks", MemberUsage::checks);
    shell.println("\n" + clock());
    shell.println(network());
    shell.println(pairings());
  }

  private void spent(Shell shell, String name, ToLongFunction<MemberUsage> figure)
      throws IOException {
    line(shell, name, "%,.0f (%,.0f)", mean(figure), result.inAll(figure).getAverage());
  }

  private static void line(Shell shell, String name, String format, Object... values)
      throws IOException {
    shell.println(format("  %-11s ", name) + String.format(Locale.ROOT, format, values));
  }

  void printJson(Shell shell) throws IOException {
    JsonGenerator json = Json.begin(shell);
    json.writeStringField("protocol", protocol.toString());
    json.writeNumberField("nodes", group.members());
    json.writeNumberField("dead", group.dead());
    json.writeNumberField("byzantine", group.byzantine());
    json.writeStringField("attack", group.byzantine() > 0 ? group.attack().toString() : null);
    json.writeNumberField("slow", group.slow());
    json.writeNumberField("threshold", group.signersNeeded());
    json.writeNumberField("seed", model.seed);
    json.writeBooleanField("completed", result.completed());
    json.writeStringField("shortfall", result.completed() ? null : shortfall());
    json.writeNumberField("signers", result.signers().size());
    json.writeNumberField("finished_nodes", finished());
    number(json, "leader_ms", leaderMillis());
    number(json, "mean_ms", result.millis().getAverage());
    number(json, "max_ms", result.millis().getMax());
    spent(json, "bytes_sent_per_node", MemberUsage::bytesSent);
    spent(json, "messages_sent_per_node", MemberUsage::messagesSent);
    spent(json, "checks_per_node", MemberUsage::checks);
    number(json, "timeout_ms", millis(model.timeout));
    number(json, "check_ms", millis(model.check));
    json.writeBooleanField("check_measured", model.measured);
    json.writeBooleanField("simulated", true);
    json.writeBooleanField("pairing_replaced_by_cost", !model.realBls);
    json.writeStringField("model", String.join(" ", clock(), network(), pairings()));
    Json.end(json);
  }

  private void spent(JsonGenerator json, String name, ToLongFunction<MemberUsage> figure)
      throws IOException {
    number(json, name, mean(figure));
    number(json, "total_" + name, result.inAll(figure).getAverage());
  }

  private static void number(JsonGenerator json, String name, double value) throws IOException {
    json.writeNumberField(name, BigDecimal.valueOf(Math.round(value * 1000), 3));
  }

  private String shortfall() {
    return group.signersNeeded() > group.willing()
        ? format("The threshold is out of reach: only %,d nodes would sign.", group.willing())
        : format(
            "Enough nodes would sign, but not within the timeout of %,.0f ms. Try a longer"
                + " --timeout.",
            millis(model.timeout));
  }

  private static String clock() {
    return "Time is virtual, from the leader's announcement, with one verifier a node.";
  }

  private String network() {
    Duration trip = model.roundTrip;
    return "The simulated network has 100 Mbit/s links and "
        + (trip == null
            ? "the round trips of 11 AWS regions."
            : format("round trips of %,.1f ms.", millis(trip)));
  }

  private String pairings() {
    return format(
        "Each pairing was %s its cost: %,.2f ms, %s.",
        model.realBls ? "computed with real BLS, and charged" : "replaced by",
        millis(model.check),
        model.measured ? "measured on this machine" : "as given");
  }

  private long finished() {
    return result.finishes().stream().filter(MemberResult::reached).count();
  }

  private double mean(ToLongFunction<MemberUsage> figure) {
    return result.untilFinished(figure).getAverage();
  }

  private double leaderMillis() {
    return millis(result.latency());
  }

  private static double millis(Duration time) {
    return (double) time.toNanos() / 1e6;
  }

  private static String format(String format, Object... values) {
    return String.format(Locale.ROOT, format, values);
  }
}
