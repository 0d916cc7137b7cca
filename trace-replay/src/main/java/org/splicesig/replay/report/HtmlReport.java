package org.splicesig.replay.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.result.Basis;
import org.splicesig.replay.result.Capacity;
import org.splicesig.replay.result.Replay;
import org.splicesig.replay.result.Run;
import org.splicesig.replay.result.Stage;

/**
 * Results as one self-contained page. All text enters through {@link #element}, which escapes it.
 */
final class HtmlReport {
  private static final String STYLE = style();

  /** Allows the page's own style sheet, and nothing else. */
  private static final String POLICY =
      "default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'sha256-"
          + Base64.getEncoder().encodeToString(DigestUtils.sha256(STYLE))
          + "'";

  /** A table cell of up to this many characters is never wrapped. */
  private static final int LONGEST_FIGURE = 7;

  private final StringBuilder out = new StringBuilder();

  private HtmlReport() {}

  static String of(Replay replay, @Nullable Capacity capacity) {
    HtmlReport page = new HtmlReport();
    page.head(replay.basis());
    page.recommendation(Recommendation.of(replay));
    if (capacity == null) {
      page.charts(
          "Latency against load (%s)".formatted(ReportWording.kind(replay.basis())),
          "Only the trace's own load was replayed, so a mode has one point, at its mean rate.",
          ReportCharts.latency(Stage.SIGNING, replay),
          ReportCharts.latency(Stage.VERIFYING, replay));
    } else {
      page.limits(capacity);
    }
    page.runCharts(replay.runs(), ReportWording.kind(replay.basis()));
    page.table(ModeTables.runs(replay));
    page.basis(replay.basis(), capacity == null ? replay.basis() : capacity.basis());
    return page.end();
  }

  static String of(Capacity capacity, List<String> arguments) {
    HtmlReport page = new HtmlReport();
    page.head(capacity.basis());
    page.recommendation(Recommendation.of(capacity));
    page.table(ModeTables.fleet(capacity));
    page.table(ModeTables.busiest(capacity));
    page.limits(capacity);
    page.basis(capacity.basis(), capacity.basis());
    AdvisedSettings settings = AdvisedSettings.of(capacity, arguments);
    if (settings != null) {
      page.settings(capacity, settings);
    }
    return page.end();
  }

  private String end() {
    return out.append("</main>\n</body>\n</html>\n").toString();
  }

  private void limits(Capacity capacity) {
    charts(
        "Latency against load (%s)".formatted(ReportWording.kind(capacity.basis())),
        "The busiest server's queues, as copies of the trace's busiest window raise the load."
            + " Both axes are logarithmic. An overloaded queue's latency is a lower bound.",
        ReportCharts.latency(Stage.SIGNING, capacity),
        ReportCharts.latency(Stage.VERIFYING, capacity));
    table(ModeTables.limits(capacity));
  }

  private void settings(Capacity capacity, AdvisedSettings settings) {
    out.append("<section>\n");
    element("h2", AdvisedSettings.title(capacity));
    out.append("<pre>");
    settings.yaml().lines().forEach(line -> element("code", line));
    out.append("</pre>\n");
    element("p", AdvisedSettings.replayTitle(capacity));
    element("pre", settings.replay());
    out.append("</section>\n");
  }

  private void head(Basis basis) {
    out.append("<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n")
        .append("<meta http-equiv='Content-Security-Policy' content=\"" + POLICY + "\">\n")
        .append("<meta name='viewport' content='width=device-width, initial-scale=1'>\n");
    element("title", "splicesig replay: " + basis.trace());
    out.append("<style>" + STYLE + "</style>\n</head>\n<body>\n<main>\n<header>\n");
    element("p", "splicesig replay");
    element("h1", basis.trace());
    out.append("</header>\n");
  }

  private void facts(Basis basis) {
    out.append("<dl>\n");
    fact("Clock", ReportWording.clock(basis));
    fact("Stream", ReportWording.stream(basis));
    fact("Servers", ReportWording.count(basis.servers()) + ", with seed " + basis.seed());
    out.append("</dl>\n");
  }

  private void fact(String name, String value) {
    element("dt", name);
    element("dd", value);
  }

  private void recommendation(Recommendation recommendation) {
    out.append("<section class='answer' aria-label='Recommendation'>\n");
    element("h2", recommendation.headline());
    recommendation.details().forEach(detail -> element("p", detail));
    out.append("</section>\n");
  }

  private void runCharts(List<Run> runs, String kind) {
    charts(
        "Load and backlog over time (" + kind + ")",
        "All servers together. The verifying backlog includes messages put off until their reader"
            + " logs in, so it can be large on a server that keeps up.",
        ReportCharts.overTime("Load", "messages a second", runs, Run.Period::messagesPerSecond),
        ReportCharts.overTime("Signing backlog", "messages", runs, p -> (double) p.signBacklog()),
        ReportCharts.overTime(
            "Verifying backlog", "deliveries", runs, p -> (double) p.verifyBacklog()));
    charts(
        "Batches and bytes",
        "Larger batches share a seal among more messages, and add to each message's signature.",
        ReportCharts.batchSizes(runs),
        ReportCharts.bytesPerMessage(runs));
    List<Run> counted = runs.stream().filter(run -> run.publicKeyChecks() != null).toList();
    charts(
        "Key operations a second (" + kind + ")",
        "All servers together. Seals use the private key, so they are what an HSM or KMS counts.",
        ReportCharts.overTime("Seals", "seals a second", runs, Run.Period::sealsPerSecond),
        counted.isEmpty()
            ? ReportCharts.absent("Checks", "A service does not tell how many checks it makes.")
            : ReportCharts.overTime(
                "Checks", "checks a second", counted, Run.Period::checksPerSecond));
  }

  private void charts(String title, String explanation, String... figures) {
    out.append("<section>\n");
    element("h2", title);
    element("p", explanation);
    out.append("<div class='charts'>\n").append(String.join("", figures));
    out.append("</div>\n</section>\n");
  }

  private void table(ModeTable table) {
    if (table.rows().isEmpty()) {
      return;
    }
    out.append("<section>\n");
    element("h2", table.title());
    out.append("<div class='figures'>\n<div>\n<table>\n<thead><tr><td></td>");
    table.columns().forEach(column -> element("th", " scope='col'", column));
    out.append("</tr></thead>\n<tbody>\n");
    for (ModeTable.Row row : table.rows()) {
      out.append("<tr>");
      element("th", " scope='row'", row.label());
      for (String cell : row.cells()) {
        element(
            "td",
            cell.length() > LONGEST_FIGURE && cell.contains(" ") ? " class='long'" : "",
            cell);
      }
      out.append("</tr>\n");
    }
    out.append("</tbody>\n</table>\n</div>\n<div>\n");
    table.notes().forEach(note -> element("p", note));
    out.append("</div>\n</div>\n</section>\n");
  }

  /** Lists the basis of both the replay and the search, since their clocks may differ. */
  private void basis(Basis replay, Basis search) {
    out.append("<section>\n");
    element("h2", "What this rests on");
    facts(replay);
    out.append("<div class='lists'>\n");
    list("Measured", replay.measured(), search.measured());
    list("Modelled", replay.modelled(), search.modelled());
    list("Notes", replay.notes(), search.notes());
    list("How the trace was read", replay.understanding(), search.understanding());
    out.append("</div>\n</section>\n");
  }

  private void list(String title, List<String> items, List<String> more) {
    if (items.isEmpty() && more.isEmpty()) {
      return;
    }
    out.append("<div>\n");
    element("h3", title);
    out.append("<ul>\n");
    Stream.concat(items.stream(), more.stream()).distinct().forEach(item -> element("li", item));
    out.append("</ul>\n</div>\n");
  }

  private void element(String tag, String text) {
    element(tag, "", text);
  }

  private void element(String tag, String attributes, String text) {
    out.append("<" + tag + attributes + ">" + ReportWording.markup(text) + "</" + tag + ">\n");
  }

  private static String style() {
    try (InputStream in = HtmlReport.class.getResourceAsStream("report.css")) {
      if (in == null) {
        throw new AssertionError("report.css is missing from the build");
      }
      // A browser hashes the sheet after it has turned CRLF into LF.
      return new String(in.readAllBytes(), UTF_8).replace("\r", "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
