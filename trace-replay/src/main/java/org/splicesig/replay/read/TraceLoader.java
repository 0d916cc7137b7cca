package org.splicesig.replay.read;

import com.github.luben.zstd.ZstdIOException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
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
  private static final String ZONE_NAMES = "(?i)tz|time.?zone|(utc|tz).?offset";

  private final ReadSettings settings;
  private final DateResolver dates;
  private final Formats formats;
  private final IdNumbering numbering = new IdNumbering();
  private final EventCollector collector;

  /** The inputs' names, grouped by the description of how they were read. */
  private final Map<List<String>, List<String>> inputsByFacts = new LinkedHashMap<>();

  /** The user's choices of columns that no input has had yet. */
  private final Map<Column, String> absent = new EnumMap<>(Column.class);

  private @Nullable InputTraits previous;
  private long senderless;
  private long skippedRows;
  private String firstSkipped = "";

  /** An input, its name in errors and reports, and whether it is one of a folder's files. */
  public record Input(String name, TraceFiles.Source source, boolean inFolder) {}

  /** Facts about an input, which the next must match. Only records have a time field. */
  private record InputTraits(
      String name, String listing, boolean dated, boolean senders, String timeField) {}

  private TraceLoader(ReadSettings settings) throws TraceException {
    this.settings = settings;
    absent.putAll(settings.columns);
    absent.entrySet().removeIf(c -> Columns.needsNoColumn(c.getKey(), c.getValue()));
    dates = new DateResolver(settings);
    TimePattern pattern = TimePattern.of(settings.timeFormat);
    formats = new Formats(settings, new ColumnNames(settings.columns), pattern);
    collector = new EventCollector(Path.of(System.getProperty("java.io.tmpdir")), dates);
  }

  public static Trace load(List<Input> inputs, ReadSettings settings) throws IOException {
    TraceLoader loader = new TraceLoader(settings);
    String name = "";
    try {
      for (Input input : inputs) {
        name = input.name;
        loader.read(input, input.inFolder && inputs.size() > 1);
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

  private void read(Input input, boolean oneOfFolder) throws IOException {
    try (InputStream raw = input.source.open();
        InputStream bytes = DecodedInput.decompress(raw)) {
      DecodedInput text = DecodedInput.of(bytes, settings.encoding);
      Sample sample = new Sample(formats.open(text), formats);
      List<String> facts = new ArrayList<>(List.of("format: no rows"));
      if (!sample.rows.isEmpty()) {
        facts.addAll(readRows(input.name, sample, chooseColumns(sample, oneOfFolder)));
        facts.set(0, "format: " + sample.table.format() + ", " + text.coding());
      }
      inputsByFacts.computeIfAbsent(facts, same -> new ArrayList<>()).add(input.name);
    } catch (ZipException | ZstdIOException | EOFException e) {
      String cause = "its compressed data is damaged or cut short, or needs over 128 MiB to unpack";
      throw new TraceException(cause, "Copy or export it again, or unpack it.");
    }
  }

  private Columns chooseColumns(Sample sample, boolean oneOfFolder) throws TraceException {
    if (sample.rows.stream().allMatch(Row::isBroken)) {
      Row first = sample.rows.get(0);
      throw new TraceException("line " + first.line() + ": " + first.fault(), "Correct the file.");
    }
    if (settings.array == null && !settings.columns.containsKey(Column.TIME)) {
      JsonDocument.refuseInnerLists(sample.table, formats.known());
    }
    Columns columns = new Columns(sample, settings.columns);
    if (oneOfFolder && columns.isOpen(Column.CONVERSATION) && columns.isOpen(Column.RECIPIENT)) {
      throw TraceWording.ask(
          "no column is the conversation, but a file's or folder's name may be",
          Stream.of(":file", ":folder", "none").map(choice -> "--conversation " + choice));
    }
    CellShape time = columns.of(Column.TIME).get(0).shape;
    boolean zones = !sample.columns(c -> c.distinct > 1 && c.name.matches(ZONE_NAMES)).isEmpty();
    if (zones && settings.zone == null && time != CellShape.INSTANT && time != CellShape.NUMBER) {
      String remedy = "Add each time's zone to it or, if all are in one, give such as --zone UTC";
      throw new TraceException("its times have no zones, but another column has several", remedy);
    }
    return columns;
  }

  /** Collects the rows' events, and returns facts about how the columns were read. */
  private List<String> readRows(String name, Sample sample, Columns columns) throws IOException {
    TimeParser times = TimeParser.of(sample, columns, dates, previous != null && !previous.dated);
    String field = sample.table.width > 0 ? "" : columns.of(Column.TIME).get(0).name;
    boolean senders = columns.first(Column.SENDER) >= 0;
    requireLikePrevious(new InputTraits(name, sample.listing(), times.isDated(), senders, field));
    RowParser parser = new RowParser(name, sample, columns, times, numbering);
    Iterator<Row> sampled = sample.rows.iterator();
    for (Row row; (row = sampled.hasNext() ? sampled.next() : sample.table.next()) != null; ) {
      add(name, row, parser);
    }
    absent.keySet().removeIf(role -> parser.columns.first(role) >= 0);
    collector.tick = Math.min(collector.tick, times.tick());
    return parser.facts();
  }

  private void requireLikePrevious(InputTraits next) throws TraceException {
    if (previous != null && previous.dated != next.dated) {
      throw new TraceException(
          "of it and " + previous.name + ", one has dates and the other counts from a start",
          "Give both the same kind of time, or read them apart.");
    }
    // Records of one kind may all lack a sender in one file, as on a day when only bots wrote.
    String field = previous == null ? "" : previous.timeField;
    boolean oneKind = !field.isEmpty() && field.equals(next.timeField);
    if (previous != null && previous.senders != next.senders && !oneKind) {
      throw new TraceException(
          "of it and " + previous.name + ", only one has a known column of senders",
          "Give the column the same name in both, or give --sender none");
    }
    previous = next;
  }

  private void add(String name, Row row, RowParser parser) throws IOException {
    try {
      Event event = parser.parse(row);
      if (event != null) {
        collector.add(event);
        senderless += event.sender() == Event.NONE ? 1 : 0;
      }
    } catch (TraceException e) {
      throw new TraceException("line " + row.line() + ": " + e.getMessage(), e.remedy());
    } catch (BadRowException e) {
      if (!settings.skipBadRows) {
        String remedy = e.remedy() + ". To leave such rows out, give --skip-bad-rows";
        throw new TraceException("line " + row.line() + ": " + e.getMessage(), remedy);
      } else if (skippedRows++ == 0) {
        firstSkipped = "; the first is line " + row.line() + " of " + name + ": " + e.getMessage();
      }
    }
  }

  private Trace finish(String name) throws IOException {
    String badRows = Wording.groupedCount(skippedRows, "bad row") + firstSkipped;
    if (senderless + numbering.fingerprints.size() == 0 || previous == null) {
      throw skippedRows == 0
          ? new TraceException("it has no rows", "Check that the export finished.")
          : new TraceException("it has only " + badRows, "Omit --skip-bad-rows for advice.");
    } else if (!absent.isEmpty()) {
      Map.Entry<Column, String> choice = absent.entrySet().iterator().next();
      throw Columns.absent(choice.getKey(), choice.getValue(), previous.listing);
    }
    collector.finish();
    List<String> facts = new ArrayList<>();
    for (Map.Entry<List<String>, List<String>> read : inputsByFacts.entrySet()) {
      List<String> files = read.getValue();
      facts.add((files.size() == 1 ? "file: " : "files: ") + TraceWording.list(files));
      facts.addAll(read.getKey());
    }
    facts.addAll(dates.facts());
    facts.add("order: " + (collector.ordered ? "in time order" : "out of order, so sorted"));
    if (senderless > 0 && !numbering.fingerprints.isEmpty()) {
      facts.add("no sender: " + Wording.groupedCount(senderless, "message"));
    }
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
        previous.dated,
        skippedRows);
  }
}
