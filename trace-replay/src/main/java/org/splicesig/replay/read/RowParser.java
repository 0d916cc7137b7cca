package org.splicesig.replay.read;

import static org.splicesig.replay.trace.Column.CONVERSATION;
import static org.splicesig.replay.trace.Column.EVENT;
import static org.splicesig.replay.trace.Column.RECIPIENT;
import static org.splicesig.replay.trace.Column.SENDER;
import static org.splicesig.replay.trace.Column.SIZE;
import static org.splicesig.replay.trace.Column.TIME;

import it.unimi.dsi.fastutil.ints.IntLinkedOpenHashSet;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.io.Wording;
import org.splicesig.replay.trace.Event;
import org.splicesig.replay.trace.TraceException;

/** Turns one input's rows into events. Ids are numbered last, so a bad row uses up no number. */
final class RowParser {
  private final Columns columns;
  private final int width;
  private final TimeParser times;
  private final EventKinds kinds;
  private final IdNumbering numbering;
  private final Numbers sizes;
  private final boolean commaNumbers;
  private final boolean headed;
  private final List<String> recipients = new ArrayList<>();

  RowParser(
      RowSource table,
      Sample sample,
      Columns columns,
      TimeParser times,
      EventKinds kinds,
      IdNumbering numbering,
      ReadSettings settings)
      throws TraceException {
    this.columns = columns;
    this.width = table.width();
    this.headed = !table.names().isEmpty();
    this.times = times;
    this.kinds = kinds;
    this.numbering = numbering;
    sizes = Numbers.of(sample.column(columns.first(SIZE)), settings.decimalMark, true);
    commaNumbers =
        sample.column(columns.first(SENDER)).stream()
            .anyMatch(id -> Numbers.looksLike(id) && Numbers.narrow(id).matches(".*[, ].*"));
  }

  static String timeCell(Row row, Columns columns) {
    List<Integer> parts = columns.of(TIME);
    String first = row.cell(parts.get(0));
    if (parts.size() == 1) {
      return first;
    }
    String clock = row.cell(parts.get(1));
    return first.isEmpty() || clock.isEmpty() ? "" : first + " " + clock;
  }

  /** Returns the row's event, timed as in the file, or null for a row that is commented out. */
  @Nullable Event parse(Row row) throws BadRowException, TraceException {
    if (row.fault != null) {
      throw new BadRowException(row.fault);
    }
    if (width > 0 && isCommentedOut(row)) {
      return null;
    }
    Event.Kind kind = kinds.of(row, columns.of(EVENT));
    boolean message = kind == Event.Kind.MESSAGE;
    if (width > 0 && (row.filledWidth() > width || (message && row.width() < width))) {
      throw new BadRowException(
          "it has %s where %s %d"
              .formatted(
                  Wording.groupedCount(row.width(), "cell"),
                  headed ? "the header has" : "most have",
                  width),
          "Quote any cell that holds the delimiter, or give --delimiter");
    }
    String time = timeCell(row, columns);
    if (time.isEmpty()) {
      throw new BadRowException("it has no time");
    }
    String sender = Ids.one(row.cell(columns.first(SENDER)), "sender");
    if (sender.isEmpty() && (!message || columns.first(SENDER) >= 0)) {
      throw new BadRowException(
          "it has no sender", "Correct the row, or choose another --sender or none");
    }
    recipients.clear();
    if (!message) {
      long nanos = times.parse(time);
      return new Event(nanos, kind, numbering.user(sender), Spool.NOBODY, Event.NONE, Event.NONE);
    }
    for (int column : columns.of(RECIPIENT)) {
      Ids.several(row.cell(column), commaNumbers, recipients);
    }
    if (recipients.size() > Limits.RECIPIENTS) {
      throw new BadRowException(
          "it has more than " + Wording.groupedCount(Limits.RECIPIENTS, "recipient"));
    }
    String conversation = Ids.one(row.cell(columns.first(CONVERSATION)), "conversation");
    int size = size(row.cell(columns.first(SIZE)));
    return new Event(
        times.parse(time),
        kind,
        numbering.user(sender),
        numberRecipients(),
        numbering.conversation(conversation),
        size);
  }

  /** A first cell may start with '#' as data only in the conversation or recipient column. */
  private boolean isCommentedOut(Row row) throws BadRowException {
    String first = row.cell(0);
    if (!first.startsWith("#")
        || Ids.isSpreadsheetError(first)
        || columns.first(CONVERSATION) == 0
        || columns.first(RECIPIENT) == 0) {
      return false;
    }
    if (columns.first(TIME) == 0) {
      return true;
    }
    throw new BadRowException(
        TraceWording.quote(first) + " may start a row or a comment",
        "Remove the '#' from a row, or put a space after a comment's");
  }

  private int[] numberRecipients() throws TraceException {
    if (recipients.size() < 2) {
      return recipients.isEmpty() ? Spool.NOBODY : new int[] {numbering.user(recipients.get(0))};
    }
    IntLinkedOpenHashSet distinct = new IntLinkedOpenHashSet(recipients.size());
    for (String id : recipients) {
      distinct.add(numbering.user(id));
    }
    return distinct.toIntArray();
  }

  private int size(String cell) throws BadRowException {
    double size = (double) Numbers.digits(cell, 0, cell.length());
    if (size < 0) {
      if (Ids.isMissing(cell)) {
        return Event.NONE;
      }
      BigDecimal spelled = sizes.parse(cell);
      size = spelled == null ? -1 : spelled.doubleValue();
    }
    if (size < 0 || size > Limits.SIZE || size != Math.rint(size)) {
      throw new BadRowException(
          "the size " + TraceWording.quote(cell) + " is not a whole number of bytes up to 1 GiB",
          "Correct the row, or give --decimal-mark, or choose another --size or none");
    }
    return (int) size;
  }
}
