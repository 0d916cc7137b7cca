package org.splicesig.replay.read;

import static org.splicesig.replay.trace.Column.EVENT;
import static org.splicesig.replay.trace.Column.SENDER;
import static org.splicesig.replay.trace.Column.TIME;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.io.Wording;
import org.splicesig.replay.trace.Column;
import org.splicesig.replay.trace.Event;
import org.splicesig.replay.trace.Trace;
import org.splicesig.replay.trace.TraceException;
import org.splicesig.replay.trace.TraceFiles;

/** Reads inputs, one after another and each once, into one trace. */
public final class TraceLoader {
  private final ReadSettings settings;
  private final DateResolver dates;
  private final @Nullable TimePattern timePattern;
  private final ColumnNames columnNames;
  private final IdNumbering numbering = new IdNumbering();
  private final EventCollector collector;

  /** The inputs' names, grouped by the description of how they were read. */
  private final Map<List<String>, List<String>> inputsByFacts = new LinkedHashMap<>();

  private @Nullable InputTraits previous;
  private long eventCount;
  private long skippedRows;
  private String firstSkipped = "";

  /** An input, and its name in errors and reports. */
  public record Input(String name, TraceFiles.Source source) {}

  /** Facts about an input, which the next input must match. */
  private record InputTraits(String name, TimeParser times, boolean hasSenders) {}

  private TraceLoader(ReadSettings settings) throws TraceException {
    this.settings = settings;
    dates = new DateResolver(settings);
    timePattern = TimePattern.of(settings.timeFormat, dates);
    columnNames = new ColumnNames(settings, timePattern);
    collector = new EventCollector(Path.of(System.getProperty("java.io.tmpdir")), dates);
  }

  public static Trace load(List<Input> inputs, ReadSettings settings) throws IOException {
    TraceLoader loader = new TraceLoader(settings);
    String name = "";
    try {
      for (Input input : inputs) {
        name = input.name;
        loader.read(name, input.source);
      }
      name = TraceWording.list(inputs.stream().map(Input::name).toList());
      return loader.finish(name);
    } catch (IOException | RuntimeException | Error e) {
      loader.collector.close();
      if (e instanceof TraceException refusal) {
        throw new TraceException(name + ": " + refusal.getMessage(), refusal.remedy());
      }
      throw e;
    }
  }

  private void read(String name, TraceFiles.Source source) throws IOException {
    try (InputStream bytes = source.open()) {
      DecodedInput text = DecodedInput.of(bytes, settings.encoding);
      RowSource table = Formats.open(text, settings, columnNames);
      Sample sample = new Sample(table, columnNames);
      List<String> facts = new ArrayList<>();
      if (sample.rows.isEmpty()) {
        facts.add("format: no rows");
      } else {
        facts.addAll(readRows(name, table, sample));
        facts.add(0, "format: " + table.format() + ", " + text.coding());
      }
      inputsByFacts.computeIfAbsent(facts, same -> new ArrayList<>()).add(name);
    } catch (ZipException | EOFException e) {
      throw new TraceException("its gzip data is damaged or cut short", "Copy or export it again.");
    }
  }

  /** Collects the rows' events, and returns facts about how the columns were read. */
  private List<String> readRows(String name, RowSource table, Sample sample) throws IOException {
    Row firstRow = sample.rows.get(0);
    if (firstRow.fault != null && sample.rows.stream().allMatch(row -> row.fault != null)) {
      throw new TraceException(
          "line " + firstRow.line + ": " + firstRow.fault, "Correct the file.");
    }
    boolean mayGainColumns = table.width() == 0;
    Columns columns = new Columns(table, sample, settings, mayGainColumns);
    TimeParser times = chooseTimeParser(columns, sample);
    requireLikePrevious(new InputTraits(name, times, columns.first(SENDER) >= 0));
    EventKinds kinds = new EventKinds();
    RowParser parser = new RowParser(table, sample, columns, times, kinds, numbering, settings);
    int columnCount = table.names().size();
    Iterator<Row> sampledRows = sample.rows.iterator();
    for (Row row; (row = sampledRows.hasNext() ? sampledRows.next() : table.next()) != null; ) {
      if (table.names().size() > columnCount) {
        columnCount = table.names().size();
        columns = requireSameRoles(columns, new Columns(table, sample, settings, true), row);
        parser = new RowParser(table, sample, columns, times, kinds, numbering, settings);
      }
      add(name, row, parser);
    }
    if (mayGainColumns) {
      columns = new Columns(table, sample, settings, false);
    }
    collector.allowTick(times.tick());
    List<String> facts = new ArrayList<>();
    facts.add("time: " + columns.labels(columns.of(TIME)) + ", " + times.describe());
    boolean usesEventColumn = kinds.sawPresence() || settings.columns.containsKey(EVENT);
    if (usesEventColumn && columns.first(EVENT) >= 0) {
      facts.add("event: " + columns.labels(columns.of(EVENT)) + "; " + kinds.describe());
    }
    facts.addAll(columns.facts(usesEventColumn));
    return facts;
  }

  private TimeParser chooseTimeParser(Columns columns, Sample sample) throws TraceException {
    List<String> cells =
        sample.rows.stream()
            .map(row -> RowParser.timeCell(row, columns))
            .filter(cell -> !cell.isEmpty())
            .toList();
    String name = columns.name(columns.first(TIME));
    return TimeParser.of(
        name, cells, settings, timePattern, dates, previous == null ? null : previous.times);
  }

  private void requireLikePrevious(InputTraits next) throws TraceException {
    if (previous != null && previous.times.isDated() != next.times.isDated()) {
      throw new TraceException(
          "of it and " + previous.name + ", one has dates and the other counts from a start",
          "Give both the same kind of time, or read them apart.");
    }
    if (previous != null && previous.hasSenders != next.hasSenders) {
      throw new TraceException(
          "of it and " + previous.name + ", only one has a known column of senders",
          "Give the column the same name in both, or give --sender none.");
    }
    previous = next;
  }

  /** A field that first appears late may fill a role, but not change how earlier rows were read. */
  private static Columns requireSameRoles(Columns before, Columns after, Row row)
      throws TraceException {
    for (Column role : Column.values()) {
      boolean mustNotChange = role == TIME || role == SENDER;
      if (mustNotChange
          ? !after.of(role).equals(before.of(role))
          : !after.of(role).containsAll(before.of(role))) {
        throw new TraceException(
            "line %d: %s may be the %s, but no earlier record has it"
                .formatted(row.line, after.labels(after.of(role)), Columns.word(role)),
            "Choose the field with --" + Columns.word(role) + ".");
      }
    }
    return after;
  }

  private void add(String name, Row row, RowParser parser) throws IOException {
    try {
      Event event = parser.parse(row);
      if (event != null) {
        collector.add(event);
        eventCount++;
      }
    } catch (BadRowException e) {
      if (!settings.skipBadRows) {
        throw new TraceException(
            "line " + row.line + ": " + e.getMessage(),
            e.remedy() + ". To leave such rows out, give --skip-bad-rows.");
      }
      if (skippedRows++ == 0) {
        firstSkipped = "line " + row.line + " of " + name + ": " + e.getMessage();
      }
    }
  }

  private Trace finish(String name) throws IOException {
    String badRows =
        Wording.groupedCount(skippedRows, "bad row") + "; the first is " + firstSkipped;
    if (eventCount == 0 || previous == null) {
      throw new TraceException(
          skippedRows == 0 ? "it has no rows" : "it has only " + badRows,
          skippedRows == 0
              ? "Check that the export finished."
              : "Omit --skip-bad-rows for advice.");
    }
    collector.finish();
    List<String> facts = new ArrayList<>();
    inputsByFacts.forEach(
        (inputFacts, files) -> {
          facts.add((files.size() == 1 ? "file: " : "files: ") + TraceWording.list(files));
          facts.addAll(inputFacts);
        });
    facts.addAll(dates.facts());
    facts.add("order: " + (collector.wasOrdered() ? "in time order" : "out of order, so sorted"));
    if (skippedRows > 0) {
      facts.add("skipped: " + badRows);
    }
    return new RecordedTrace(
        name,
        List.copyOf(facts),
        collector,
        numbering.fingerprints,
        numbering.domains,
        numbering.conversations(),
        previous.times.isDated(),
        skippedRows);
  }
}
