package org.splicesig.cli.demo;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import org.splicesig.RejectedException;
import org.splicesig.cli.demo.DemoTimings.Rates;
import org.splicesig.cli.io.Json;
import org.splicesig.cli.io.Shell;
import org.splicesig.internal.io.Wording;
import org.splicesig.keys.Algorithm;

/** Prints what the demo found. */
record DemoReport(
    Row lists,
    Row singles,
    Row plain,
    int extractedBytes,
    RejectedException.Reason changedMessage,
    RejectedException.Reason impostor) {

  /** One scheme's timings, the rates that stand for it, and its public-key operations. */
  record Row(DemoTimings timings, Rates rates, long seals, long checks) {}

  private Rates lead() {
    return lists.rates.dividedBy(plain.rates);
  }

  private static int cores() {
    return Runtime.getRuntime().availableProcessors();
  }

  void printText(Shell shell) throws IOException {
    shell.say(
        "Signed and verified over gRPC: %,d valid in lists, %,d valid singly, 0 rejected.",
        lists.timings.messages(), singles.timings.messages());
    shell.say("One message, extracted from a list:       VALID alone (%d bytes)", extractedBytes);
    shell.say("Forgery 1, a changed message:             REJECTED (%s)", changedMessage);
    shell.say("Forgery 2, signed with an impostor's key: REJECTED (%s)", impostor);

    shell.say(
        "\n%-26s %21s %9s   %19s", "", "messages a second", "bytes a", "public-key operations");
    shell.say("%-26s %10s %10s %9s   %10s %10s", "", "sign", "verify", "message", "sign", "verify");
    printRow(shell, "lists of " + DemoScheme.LIST_SIZE + ", over gRPC", lists);
    Rates warm = lists.timings.lastQuarter();
    shell.say("%-26s %,10.0f %,10.0f", "  their last quarter, warm", warm.sign(), warm.verify());
    printRow(shell, "single messages, over gRPC", singles);
    printRow(shell, "plain Ed25519, no network", plain);

    shell.say(
        "\nFrom a cold start, lists signed %.1f and verified %.1f times as fast as plain Ed25519.",
        lead().sign(), lead().verify());
    shell.say("Client and server shared this machine's %s.", Wording.count(cores(), "core"));
    shell.say(
        "Plain Ed25519 (%s) had every core, and its rates are those of its fastest rounds.",
        Algorithm.ED25519.provider());
  }

  private static void printRow(Shell shell, String name, Row row) throws IOException {
    shell.say(
        "%-26s %,10.0f %,10.0f %9.1f   %,10d %,10d",
        name,
        row.rates.sign(),
        row.rates.verify(),
        row.timings.bytesPerMessage(),
        row.seals,
        row.checks);
  }

  void printJson(Shell shell) throws IOException {
    JsonGenerator json = Json.begin(shell);
    json.writeObjectFieldStart("lead");
    writeRates(json, lead());
    json.writeEndObject();
    writeRow(json, "lists", lists);
    writeRow(json, "single_messages", singles);
    writeRow(json, "plain_ed25519", plain);
    json.writeNumberField("extracted_signature_bytes", extractedBytes);
    json.writeObjectFieldStart("forgeries");
    json.writeStringField("changed_message", changedMessage.toString());
    json.writeStringField("impostor", impostor.toString());
    json.writeEndObject();
    json.writeNumberField("cores", cores());
    json.writeStringField("provider", Algorithm.ED25519.provider());
    Json.end(json);
  }

  private static void writeRow(JsonGenerator json, String name, Row row) throws IOException {
    json.writeObjectFieldStart(name);
    json.writeNumberField("messages", row.timings.messages());
    writeRates(json, row.rates);
    json.writeNumberField("bytes_per_message", row.timings.bytesPerMessage());
    json.writeNumberField("seals", row.seals);
    json.writeNumberField("public_key_checks", row.checks);
    json.writeEndObject();
  }

  private static void writeRates(JsonGenerator json, Rates rates) throws IOException {
    json.writeNumberField("sign", rates.sign());
    json.writeNumberField("verify", rates.verify());
  }
}
