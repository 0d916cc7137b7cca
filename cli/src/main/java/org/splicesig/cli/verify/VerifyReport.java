package org.splicesig.cli.verify;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.splicesig.cli.io.CompanionKind;
import org.splicesig.cli.io.FileErrors;
import org.splicesig.cli.io.Json;
import org.splicesig.cli.io.Shell;
import org.splicesig.internal.digest.TextChange;
import org.splicesig.internal.io.Wording;
import org.splicesig.verify.internal.WindowedVerifier.Rejection;

/**
 * Prints the result of {@code verify}.
 *
 * @param shell where to print
 * @param kind whether signatures or receipts were checked
 * @param verdicts the verdicts
 * @param files the name of each message that has a verdict, or null if the messages are lines
 * @param witnessed the files that a witness group sealed
 * @param errors the files that have no verdict
 * @param checks the number of public-key checks, or null if that is unknown
 */
record VerifyReport(
    Shell shell,
    CompanionKind kind,
    VerdictTally verdicts,
    @Nullable List<String> files,
    WitnessedFiles witnessed,
    FileErrors errors,
    @Nullable Long checks) {

  void printText() throws IOException {
    witnessed.print(shell);
    verdicts.forEachRun(this::printRun);
    for (VerdictTally.Signed signed : verdicts.byKey()) {
      String when =
          signed.earliest.equals(signed.latest)
              ? "at " + signed.earliest
              : "from " + signed.earliest + " to " + signed.latest;
      shell.println(count(signed.count) + " " + kind.verb() + " by key " + signed.key + " " + when);
    }
    String unread = errors.count() == 0 ? "" : ", " + errors.count() + " unreadable";
    shell.println(
        (verdicts.validCount() + " valid, " + verdicts.rejectedCount() + " rejected" + unread)
            + (checks == null ? "" : " (" + Wording.count(checks, "public-key check") + ")"));
  }

  private void printRun(RejectionLog.Run run) throws IOException {
    Rejection rejection = run.rejection();
    String verdict =
        ": REJECTED (" + rejection.reason() + "): " + RejectionText.of(rejection, kind);
    if (files != null) {
      for (String file : files.subList((int) run.first() - 1, (int) run.last())) {
        shell.println(Wording.printable(file) + verdict);
      }
    } else if (run.first() == run.last()) {
      shell.println("line " + run.first() + verdict);
    } else {
      shell.println("lines " + run.first() + "-" + run.last() + verdict);
    }
  }

  void printJson() throws IOException {
    Map<TextChange, Long> changes = new EnumMap<>(TextChange.class);
    JsonGenerator json = Json.begin(shell);
    json.writeNumberField("valid", verdicts.validCount());
    json.writeArrayFieldStart("rejected");
    verdicts.forEachRun(
        run -> {
          writeRun(json, run);
          TextChange change = run.rejection().change();
          if (change != null) {
            changes.merge(change, run.last() - run.first() + 1, Long::sum);
          }
        });
    json.writeEndArray();
    if (files != null) {
      witnessed.write(json);
    }
    Json.field(json, "public_key_checks", checks);
    errors.write(json);
    Json.end(json);
    changes.forEach((change, n) -> shell.note(count(n) + " rejected: " + change.explanation));
  }

  private void writeRun(JsonGenerator json, RejectionLog.Run run) throws IOException {
    String reason = run.rejection().reason().toString();
    for (long number = run.first(); number <= run.last(); number++) {
      json.writeStartObject();
      if (files == null) {
        json.writeNumberField("line", number);
      } else {
        json.writeStringField("file", files.get((int) number - 1));
      }
      json.writeStringField("reason", reason);
      json.writeEndObject();
    }
  }

  private String count(long messages) {
    return Wording.count(messages, files == null ? "line" : "file");
  }
}
