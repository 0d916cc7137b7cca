package org.splicesig.replay.read;

import static org.splicesig.replay.trace.Column.CONVERSATION;
import static org.splicesig.replay.trace.Column.RECIPIENT;
import static org.splicesig.replay.trace.Column.SENDER;

import java.io.File;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.io.Wording;
import org.splicesig.replay.trace.Column;
import org.splicesig.replay.trace.Event;
import org.splicesig.replay.trace.TraceException;

/** Turns one input's rows into events. Ids are numbered last, so a bad row uses up no number. */
final class RowParser {
  private final Sample sample;
  private final Map<Column, String> choices;
  private final IdNumbering numbering;
  private final EventKinds kinds = new EventKinds();
  private final Numbers sizes;
  private final boolean commaNumbers;
  private final String roomPrefix;
  private final TimeParser times;
  private int knownNames;
  Columns columns;

  RowParser(String name, Sample sample, Columns columns, TimeParser times, IdNumbering numbering)
      throws TraceException {
    this.sample = sample;
    this.columns = columns;
    this.times = times;
    this.numbering = numbering;
    choices = sample.formats.settings().columns;
    knownNames = sample.table.names.size();
    sizes = Numbers.of(cells(Column.SIZE), sample.formats.settings().decimalMark, true);
    commaNumbers =
        cells(SENDER).stream().anyMatch(id -> Numbers.looksLike(id) && id.matches(".*[,\\h].*"));
    File file = new File(new File(name).toURI().normalize());
    roomPrefix =
        switch (choices.getOrDefault(CONVERSATION, "")) {
          case ":file" -> file.getName();
          case ":folder" -> new File("" + file.getParent()).getName() + "/";
          case ":array" -> name + "/";
          default -> "";
        };
  }

  private List<String> cells(Column role) {
    return columns.of(role).isEmpty() ? List.of() : columns.of(role).get(0).cells;
  }

  static String timeCell(Row row, Columns columns) {
    List<SampledColumn> parts = columns.of(Column.TIME);
    String first = row.cell(parts.get(0).index);
    if (parts.size() == 1 || first.isEmpty()) {
      return first;
    }
    // Spreadsheets and databases may write a date as its midnight.
    String date = first.contains(":") ? first.replaceFirst("[ T][\\d:.]{4,20}( AM)?$", "") : first;
    return row.cell(parts.get(1).index).isEmpty() ? "" : date + " " + row.cell(parts.get(1).index);
  }

  /** Returns the row's event, timed as in the file, or null for a row that is commented out. */
  @Nullable Event parse(Row row) throws BadRowException, TraceException {
    // A field that first appears late may fill a role, or put one in doubt, but takes none over.
    List<String> added = sample.table.names.subList(knownNames, sample.table.names.size());
    knownNames += added.size();
    ColumnNames known = sample.formats.known();
    if (!added.isEmpty() && (!choices.isEmpty() || added.stream().anyMatch(known::isKnown))) {
      columns = new Columns(sample, choices);
    }
    int width = sample.table.width;
    if (row.isBroken()) {
      throw new BadRowException(row.fault());
    } else if (width > 0 && isCommentedOut(row)) {
      return null;
    }
    Event.Kind kind = kinds.of(row, columns.of(Column.EVENT));
    boolean message = kind == Event.Kind.MESSAGE;
    if (width > 0 && (row.filledWidth() > width || (message && row.cells().size() < width))) {
      String others = sample.isHeaded() ? " where the header has " : " where most have ";
      throw new BadRowException(
          "it has " + Wording.groupedCount(row.cells().size(), "cell") + others + width,
          "Quote any cell that holds the delimiter, or give --delimiter");
    }
    String time = timeCell(row, columns);
    String sender = Ids.one(row.cell(columns.first(SENDER)), "sender");
    if (time.isEmpty() || (sender.isEmpty() && !message)) {
      throw new BadRowException(time.isEmpty() ? "it has no time" : "its event has no sender");
    }
    if (!message) {
      long nanos = times.parse(time);
      return new Event(nanos, kind, numbering.user(sender), Spool.NOBODY, Event.NONE, Event.NONE);
    }
    List<String> recipients = new ArrayList<>();
    for (SampledColumn column : columns.of(RECIPIENT)) {
      Ids.several(row.cell(column.index), commaNumbers, recipients);
    }
    if (recipients.size() > Limits.RECIPIENTS) {
      throw new BadRowException(
          "it has more than " + Wording.groupedCount(Limits.RECIPIENTS, "recipient"));
    }
    String room = roomPrefix + Ids.one(row.cell(columns.first(CONVERSATION)), "conversation");
    int size = size(row.cell(columns.first(Column.SIZE)));
    long nanos = times.parse(time);
    int from = numbering.user(sender);
    return new Event(
        nanos, kind, from, numbering.users(recipients), numbering.conversation(room), size);
  }

  /** A first cell may start with '#' as data only in the conversation or recipient column. */
  private boolean isCommentedOut(Row row) throws BadRowException {
    String first = row.cell(0);
    boolean room = columns.first(CONVERSATION) == 0 || columns.first(RECIPIENT) == 0;
    boolean marked = first.startsWith("#") && !room && !Ids.isSpreadsheetError(first);
    if (marked && columns.first(Column.TIME) != 0) {
      throw new BadRowException(
          TraceWording.quote(first) + " may start a row or a comment",
          "Remove the '#' from a row, or put a space after a comment's");
    }
    return marked;
  }

  private int size(String cell) throws BadRowException {
    if (Ids.isMissing(cell)) {
      return Event.NONE;
    }
    BigDecimal number = sizes.parseWhole(cell);
    double size = number == null ? -1 : number.doubleValue();
    if (size < 0 || size > Limits.SIZE || size != Math.rint(size)) {
      throw new BadRowException(
          "the size " + TraceWording.quote(cell) + " is not a whole number of bytes up to 1 GiB",
          "Correct the row, or give --decimal-mark, or choose another --size or none");
    }
    return (int) size;
  }

  /** Says how the columns were read, once all the rows have been. */
  List<String> facts() {
    boolean events = kinds.sawPresence || choices.containsKey(Column.EVENT);
    List<String> facts = columns.facts(events);
    if (events && columns.first(Column.EVENT) >= 0) {
      facts.add(0, "event: " + SampledColumn.labels(columns.of(Column.EVENT)) + kinds.describe());
    }
    String time = SampledColumn.labels(columns.of(Column.TIME));
    facts.add(0, "time: " + time + ", " + times.describe());
    return facts;
  }
}
