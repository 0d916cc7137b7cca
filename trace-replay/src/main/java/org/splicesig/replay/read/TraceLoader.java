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
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.io.Wording;
import org.splicesig.replay.trace.Column;
import org.splicesig.replay.trace.Event;
import org.splicesig.replay.trace.Trace;
import org.splicesig.replay.trace.TraceException;

/** Reads inputs, one after another and each once, into one trace. */
public final class TraceLoader {
  private final ReadSettings settings;
  private final DateResolver dates;
  private final @Nullable TimePattern pattern;
  private final ColumnNames known;
  private final IdNumbering numbering = new IdNumbering();
  private final EventCollector collector;

  /** The inputs' names, grouped by the description of how they were read. */
  private final Map<List<String>, List<String>> readings = new LinkedHashMap<>();

  private @Nullable Earlier earlier;
  private long events;
  private long skipped;
  private String firstSkipped = "";

  /** An input, and its name in errors and reports. */
  public record Input(String name, IOSupplier<InputStream> open) {}

  /** Facts about the previous input, which the next input must match. */
  private record Earlier(String name, TimeParser times, boolean hasSenders) {}

  private TraceLoader(ReadSettings settings) throws TraceException {
    this.settings = settings;
    dates = new DateResolver(settings);
    pattern = TimePattern.of(settings.timeFormat, dates);
    known = new ColumnNames(settings, pattern);
    collector = new EventCollector(Path.of(System.getProperty("java.io.tmpdir")), dates);
  }

  public static Trace load(List<Input> inputs, ReadSettings settings) throws IOException {
    TraceLoader loader = new TraceLoader(settings);
    String name = "";
    try {
      for (Input input : inputs) {
        name = input.name;
        loader.read(name, input.open);
      }
      name = TraceWording.list(inputs.stream().map(Input::name).toList());
      return loader.finish(name);
    } catch (IOException | RuntimeException | Error e) {
      loader.collector.close();
      if (e instanceof TraceException known) {
        throw new TraceException(name + ": " + known.getMessage(), known.remedy());
      }
      throw e;
    }
  }

  private void read(String name, IOSupplier<InputStream> open) throws IOException {
    try (InputStream bytes = open.get()) {
      DecodedInput text = DecodedInput.of(bytes, settings.encoding);
      RowSource table = Formats.open(text, settings, known);
      Sample sample = new Sample(table, known);
      List<String> facts = new ArrayList<>();
      if (sample.rows.isEmpty()) {
        facts.add("format: no rows");
      } else {
        facts.addAll(read(name, table, sample));
        facts.add(0, "format: " + table.format() + ", " + text.coding());
      }
      readings.computeIfAbsent(facts, same -> new ArrayList<>()).add(name);
    } catch (ZipException | EOFException e) {
      throw new TraceException("its gzip data is damaged or cut short", "Copy or export it again.");
    }
  }

  private List<String> read(String name, RowSource table, Sample sample) throws IOException {
    Row start = sample.rows.get(0);
    if (start.fault != null && sample.rows.stream().allMatch(row -> row.fault != null)) {
      throw new TraceException("line " + start.line + ": " + start.fault, "Correct the file.");
    }
    boolean growing = table.width() == 0;
    Columns columns = new Columns(table, sample, settings, growing);
    TimeParser times = times(columns, sample);
    agree(new Earlier(name, times, columns.first(SENDER) >= 0));
    EventKinds kinds = new EventKinds();
    RowParser parser = new RowParser(table, sample, columns, times, kinds, numbering, settings);
    int named = table.names().size();
    Iterator<Row> sampled = sample.rows.iterator();
    for (Row row; (row = sampled.hasNext() ? sampled.next() : table.next()) != null; ) {
      if (table.names().size() > named) {
        named = table.names().size();
        columns = widen(columns, new Columns(table, sample, settings, true), row);
        parser = new RowParser(table, sample, columns, times, kinds, numbering, settings);
      }
      add(name, row, parser);
    }
    if (growing) {
      columns = new Columns(table, sample, settings, false);
    }
    collector.allowTick(times.tick());
    List<String> facts = new ArrayList<>();
    facts.add("time: " + columns.labels(columns.of(TIME)) + ", " + times.describe());
    boolean evented = kinds.sawPresence() || settings.columns.containsKey(EVENT);
    if (evented && columns.first(EVENT) >= 0) {
      facts.add("event: " + columns.labels(columns.of(EVENT)) + "; " + kinds.describe());
    }
    facts.addAll(columns.facts(evented));
    return facts;
  }

  private TimeParser times(Columns columns, Sample sample) throws TraceException {
    List<String> cells =
        sample.rows.stream()
            .map(row -> RowParser.timeCell(row, columns))
            .filter(cell -> !cell.isEmpty())
            .toList();
    String name = columns.name(columns.first(TIME));
    return TimeParser.of(
        name, cells, settings, pattern, dates, earlier == null ? null : earlier.times);
  }

  private void agree(Earlier next) throws TraceException {
    if (earlier != null && earlier.times.isDated() != next.times.isDated()) {
      throw new TraceException(
          "of it and " + earlier.name + ", one has dates and the other counts from a start",
          "Give both the same kind of time, or read them apart.");
    }
    if (earlier != null && earlier.hasSenders != next.hasSenders) {
      throw new TraceException(
          "of it and " + earlier.name + ", only one has a known column of senders",
          "Give the column the same name in both, or give --sender none.");
    }
    earlier = next;
  }

  /** A field that first appears late may fill a role, but not change how earlier rows were read. */
  private static Columns widen(Columns before, Columns after, Row row) throws TraceException {
    for (Column role : Column.values()) {
      boolean fixed = role == TIME || role == SENDER;
      if (fixed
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
        events++;
      }
    } catch (BadRowException e) {
      if (!settings.skipBadRows) {
        throw new TraceException(
            "line " + row.line + ": " + e.getMessage(),
            e.remedy() + ". To leave such rows out, give --skip-bad-rows.");
      }
      if (skipped++ == 0) {
        firstSkipped = "line " + row.line + " of " + name + ": " + e.getMessage();
      }
    }
  }

  private Trace finish(String name) throws IOException {
    String bad = Wording.groupedCount(skipped, "bad row") + "; the first is " + firstSkipped;
    if (events == 0 || earlier == null) {
      throw new TraceException(
          skipped == 0 ? "it has no rows" : "it has only " + bad,
          skipped == 0 ? "Check that the export finished." : "Omit --skip-bad-rows for advice.");
    }
    collector.finish();
    List<String> facts = new ArrayList<>();
    readings.forEach(
        (reading, files) -> {
          facts.add((files.size() == 1 ? "file: " : "files: ") + TraceWording.list(files));
          facts.addAll(reading);
        });
    facts.addAll(dates.facts());
    facts.add("order: " + (collector.wasOrdered() ? "in time order" : "out of order, so sorted"));
    if (skipped > 0) {
      facts.add("skipped: " + bad);
    }
    return new RecordedTrace(name, facts, collector, numbering, earlier.times.isDated(), skipped);
  }
}
