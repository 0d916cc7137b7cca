package org.splicesig.replay.report;

import java.util.ArrayList;
import java.util.List;
import org.splicesig.internal.io.Wording;
import org.splicesig.replay.result.Basis;
import org.splicesig.replay.result.Capacity;

/** Results for a terminal. All text from a trace or an argument is escaped. */
final class TextReport {
  private static final int WIDTH = 100;
  private static final int CELL_WIDTH = 19;
  private static final int FIRST_WIDE_CHARACTER = 0x1100;

  private final StringBuilder out = new StringBuilder();

  private TextReport() {}

  static String of(Basis basis, List<ModeTable> tables, Recommendation recommendation) {
    TextReport report = new TextReport();
    report.paragraph("Trace: ", basis.trace());
    basis.understanding().forEach(fact -> report.paragraph("  ", fact));
    report.paragraph("Stream: ", ReportWording.stream(basis));
    report.paragraph(
        "Servers: ", ReportWording.count(basis.servers()) + ", with seed " + basis.seed());
    report.paragraph("Clock: ", ReportWording.clock(basis));
    tables.stream().filter(table -> !table.rows().isEmpty()).forEach(report::table);
    report.list("Measured", basis.measured());
    report.list("Modelled", basis.modelled());
    report.list("Notes", basis.notes());
    report.out.append('\n');
    report.paragraph("Recommendation: ", recommendation.headline());
    recommendation.details().forEach(detail -> report.paragraph("  - ", detail));
    return report.out.toString();
  }

  /** Returns the command and then the YAML, unwrapped so that they can be copied. */
  static String settings(Capacity capacity, AdvisedSettings settings) {
    return "\n%s\n  %s\n\n# %s\n%s"
        .formatted(
            AdvisedSettings.replayTitle(capacity),
            Wording.printable(settings.replay()),
            AdvisedSettings.title(capacity),
            settings.yaml());
  }

  private void list(String title, List<String> items) {
    if (!items.isEmpty()) {
      out.append('\n').append(title).append(":\n");
      items.forEach(item -> paragraph("  - ", item));
    }
  }

  private void paragraph(String lead, String text) {
    for (String line : wrap(text, WIDTH - lead.length())) {
      out.append((lead + line).stripTrailing()).append('\n');
      lead = " ".repeat(lead.length());
    }
  }

  private void table(ModeTable table) {
    List<ModeTable.Row> rows = new ArrayList<>(table.rows());
    rows.add(0, new ModeTable.Row("", table.columns()));
    int labels = rows.stream().mapToInt(row -> row.label().length()).max().orElse(0);
    int cells =
        rows.stream()
            .flatMap(row -> row.cells().stream())
            .flatMap(cell -> wrap(cell, CELL_WIDTH).stream())
            .mapToInt(TextReport::width)
            .reduce(10, Math::max);
    out.append('\n');
    paragraph("", table.title());
    for (ModeTable.Row row : rows) {
      List<List<String>> wrapped = row.cells().stream().map(c -> wrap(c, CELL_WIDTH)).toList();
      int height = wrapped.stream().mapToInt(List::size).max().orElse(0);
      for (int i = 0; i < height; i++) {
        String label = i == 0 ? row.label() : "";
        StringBuilder line = new StringBuilder("  " + label + " ".repeat(labels - label.length()));
        for (List<String> cell : wrapped) {
          String part = i < cell.size() ? cell.get(i) : "";
          line.append(" ".repeat(2 + cells - width(part))).append(part);
        }
        out.append(line.toString().stripTrailing()).append('\n');
      }
    }
    out.append('\n');
    table.notes().forEach(note -> paragraph("  ", note));
  }

  /** Escapes text and breaks it at spaces, or within a word that is longer than a line. */
  private static List<String> wrap(String text, int limit) {
    String shown = Wording.printable(text);
    List<String> lines = new ArrayList<>();
    int start = 0;
    do {
      int end = start;
      int space = -1;
      for (int used = 0; end < shown.length(); end = shown.offsetByCodePoints(end, 1)) {
        int c = shown.codePointAt(end);
        space = c == ' ' ? end : space;
        used += width(c);
        if (used > limit) {
          break;
        }
      }
      boolean atSpace = end < shown.length() && space > start;
      lines.add(shown.substring(start, atSpace ? space : end));
      start = atSpace ? space + 1 : end;
    } while (start < shown.length());
    return lines;
  }

  private static int width(String text) {
    return text.codePoints().map(TextReport::width).sum();
  }

  /** Estimates a character's width in columns. An overestimate only makes a line shorter. */
  private static int width(int c) {
    return c < FIRST_WIDE_CHARACTER ? 1 : 2;
  }
}
