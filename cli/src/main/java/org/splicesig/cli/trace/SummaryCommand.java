package org.splicesig.cli.trace;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.splicesig.cli.io.Json;
import org.splicesig.cli.io.Subcommand;
import org.splicesig.internal.io.Wording;
import org.splicesig.replay.trace.Summary;
import org.splicesig.replay.trace.Trace;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Prints how a trace was parsed, and its statistics. */
@Command(
    name = "summary",
    description = "Show how a trace is read: its columns, counts, span, peak rate and locality.",
    footer = {
      "%nExamples:",
      "  splicesig trace summary messages.csv",
      "  splicesig trace summary --sender author.id --json day-*.jsonl.gz",
      "  splicesig trace summary --time 3 --sender 1 --recipient 2 - < edges.txt"
    })
final class SummaryCommand extends Subcommand {
  @Mixin private TraceOptions options = new TraceOptions();

  @Option(names = "--json", description = "Print the summary as JSON.")
  private boolean asJson;

  @Override
  protected void run() throws IOException {
    try (Trace trace = options.open(shell)) {
      Summary summary = Summary.of(trace);
      if (asJson) {
        printJson(trace, summary);
      } else {
        printText(trace, summary);
      }
    }
  }

  private void printText(Trace trace, Summary s) throws IOException {
    shell.println("Read as");
    for (String fact : trace.understanding()) {
      shell.println("  " + Wording.printable(fact));
    }
    shell.println("");
    line("messages", "%,d", s.messages());
    if (s.logins() + s.logoffs() > 0) {
      line("logins, logoffs", "%,d and %,d", s.logins(), s.logoffs());
    }
    count("senders", s.senders());
    count("recipients", s.recipients());
    count("users", s.users());
    count("conversations", s.conversations());
    count("domains", s.domains());
    if (s.sizedMessages() > 0) {
      line("mean size", "%,.0f bytes", (double) s.bytes() / s.sizedMessages());
    }
    line("first", "%s", s.dated() ? s.first() : seconds(s.start()) + " s");
    line("last", "%s", s.dated() ? s.last() : seconds(s.start().plus(s.span())) + " s");
    line("span", "%s", readable(s.span()));
    line("resolution", "%s", readable(s.resolution()));
    line("ties", "%,d", s.ties());
    line("longest silence", "%s", readable(s.longestSilence()));
    boolean coarse = s.resolution().compareTo(Duration.ofSeconds(1)) > 0;
    line("peak rate", "%,d in one %s", s.peakPerSecond(), coarse ? "tick" : "second");
    line(
        "locality",
        "%.1f%% within 1 s, %.1f%% within 5 s",
        100.0 * s.localWithin1s() / s.messages(),
        100.0 * s.localWithin5s() / s.messages());
  }

  private void count(String label, int count) throws IOException {
    line(label, "%s", count == 0 ? "none named" : String.format(Locale.ROOT, "%,d", count));
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on this module's path.
  private void line(String label, String format, @Nullable Object... values) throws IOException {
    shell.println("%-17s".formatted(label) + String.format(Locale.ROOT, format, values));
  }

  private void printJson(Trace trace, Summary s) throws IOException {
    JsonGenerator json = Json.begin(shell);
    json.writeNumberField("messages", s.messages());
    json.writeNumberField("logins", s.logins());
    json.writeNumberField("logoffs", s.logoffs());
    json.writeNumberField("skipped_rows", s.skippedRows());
    json.writeNumberField("senders", s.senders());
    json.writeNumberField("recipients", s.recipients());
    json.writeNumberField("users", s.users());
    json.writeNumberField("conversations", s.conversations());
    json.writeNumberField("domains", s.domains());
    json.writeNumberField("sized_messages", s.sizedMessages());
    json.writeNumberField("bytes", s.bytes());
    json.writeStringField("first", Objects.toString(s.first(), null));
    json.writeStringField("last", Objects.toString(s.last(), null));
    write(json, "first_seconds", s.start());
    write(json, "last_seconds", s.start().plus(s.span()));
    write(json, "span_seconds", s.span());
    write(json, "resolution_seconds", s.resolution());
    json.writeNumberField("ties", s.ties());
    write(json, "longest_silence_seconds", s.longestSilence());
    json.writeNumberField("peak_per_second", s.peakPerSecond());
    json.writeNumberField("locality_1s", (double) s.localWithin1s() / s.messages());
    json.writeNumberField("locality_5s", (double) s.localWithin5s() / s.messages());
    Json.field(json, "understanding", trace.understanding());
    Json.end(json);
  }

  private static void write(JsonGenerator json, String name, Duration time) throws IOException {
    json.writeFieldName(name);
    json.writeNumber(seconds(time));
  }

  private static String seconds(Duration time) {
    return decimal(time, 9);
  }

  private static String decimal(Duration time, int scale) {
    return BigDecimal.valueOf(time.toNanos(), scale).stripTrailingZeros().toPlainString();
  }

  private static String readable(Duration time) {
    double hours = time.toNanos() / 3.6e12;
    if (hours >= 2) {
      return String.format(
          Locale.ROOT, hours > 72 ? "%,.1f days" : "%.1f hours", hours > 72 ? hours / 24 : hours);
    }
    return time.isZero() || time.toMillis() >= 1000
        ? seconds(time) + " s"
        : decimal(time, 6) + " ms";
  }
}
