package org.splicesig.replay.read;

import static org.splicesig.replay.trace.Column.CONVERSATION;
import static org.splicesig.replay.trace.Column.RECIPIENT;
import static org.splicesig.replay.trace.Column.SENDER;
import static org.splicesig.replay.trace.Column.TIME;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.splicesig.replay.read.ColumnNames.Fit;
import org.splicesig.replay.trace.Column;
import org.splicesig.replay.trace.TraceException;

/**
 * Assigns columns to roles, as the user says or as {@link Candidate} allows. The time may take two
 * columns, the recipients three (to, cc and bcc), and the event any number.
 */
final class Columns {
  /** Words that loggers use for parts of a program. */
  private static final Set<String> TECHNICAL =
      Set.of("source", "caller", "origin", "target", "thread", "stream");

  private final Sample sample;
  private final Map<Column, String> choices;
  private final Map<Column, List<SampledColumn>> roles = new EnumMap<>(Column.class);

  Columns(Sample sample, Map<Column, String> choices) throws TraceException {
    this.sample = sample;
    this.choices = choices;
    for (Map.Entry<Column, String> choice : choices.entrySet()) {
      roles.put(choice.getKey(), chosen(choice.getKey(), choice.getValue()));
    }
    TimeColumns times = new TimeColumns(sample, free());
    roles.put(TIME, isOpen(TIME) ? times.find() : times.completed(of(TIME).get(0)));
    for (Column role : Column.values()) {
      if (isOpen(role)) {
        roles.put(role, find(role));
      }
    }
    List<SampledColumn> rest =
        free().stream().filter(c -> !c.cells.isEmpty() && !c.isLoggers).toList();
    boolean unaddressed = first(SENDER) >= 0 && isOpen(RECIPIENT) && isOpen(CONVERSATION);
    if (!sample.isHeaded() && Set.of(TIME).containsAll(choices.keySet())) {
      roles.putAll(new UnnamedColumns(sample, rest).byPlace());
    } else if (sample.isHeaded() && (isOpen(SENDER) || unaddressed)) {
      new UnnamedColumns(sample, rest).refusePeople(of(SENDER));
    }
  }

  List<SampledColumn> of(Column role) {
    return roles.getOrDefault(role, List.of());
  }

  /** Returns a role's column, or -1. */
  int first(Column role) {
    return of(role).isEmpty() ? -1 : of(role).get(0).index;
  }

  /** Returns whether neither the user nor the input says anything of a role. */
  boolean isOpen(Column role) {
    return of(role).isEmpty() && !choices.containsKey(role);
  }

  static String word(Column role) {
    return role.name().toLowerCase(Locale.ROOT);
  }

  /** Returns whether a choice is something other than a column. */
  static boolean needsNoColumn(Column role, String choice) {
    return role != TIME && choice.matches(role == CONVERSATION ? "none|:file|:folder" : "none");
  }

  private List<SampledColumn> chosen(Column role, String choice) throws TraceException {
    int position = ColumnNames.position(choice);
    List<SampledColumn> found = sample.columns(c -> position < 0 && c.name.equals(choice));
    if (found.isEmpty() && !needsNoColumn(role, choice)) {
      found = sample.columns(c -> c.index == position || ColumnNames.means(choice, c.name));
      // A record's field may first appear in a later record, or a later input.
      if (found.isEmpty() && (role == TIME || sample.table.width > 0)) {
        throw absent(role, choice, sample.listing());
      }
    }
    for (Column other : roles.keySet()) {
      // Only recipient and conversation may share a column, as for a mailing list or a room.
      boolean shared = other == RECIPIENT && role == CONVERSATION;
      if (!found.isEmpty() && of(other).equals(found) && !shared) {
        String cause = "--" + word(other) + " and --" + word(role) + " name the same column";
        throw new TraceException(cause, "Give each its own.");
      }
    }
    return atMostOne(role, found);
  }

  static TraceException absent(Column role, String choice, String listing) {
    return new TraceException(
        "it has no column " + TraceWording.quote(choice) + "; " + listing,
        "Give --" + word(role) + " one of their names, or a position from 1.");
  }

  private List<SampledColumn> find(Column role) throws TraceException {
    // The object that holds the time is the message, so its own name says nothing of people.
    String record = of(TIME).get(0).name.substring(0, of(TIME).get(0).name.lastIndexOf('.') + 1);
    boolean logged = !sample.columns(c -> c.isLoggers).isEmpty();
    Map<String, List<Candidate>> rivals = new TreeMap<>();
    for (SampledColumn column : free()) {
      ColumnNames.Match name = column.match(role, record);
      boolean technical = TECHNICAL.contains(name.stem());
      boolean sized = name.fit() == Fit.CERTAIN || column.shape != CellShape.TEXT;
      // A nested field that few records have, such as an attachment's size, is not the message's.
      boolean own = (name.depth() == 0 || column.filledShare >= 0.9) && !(logged && technical);
      if (name.fit() != Fit.NONE && own && column.holdsIds && (role != Column.SIZE || sized)) {
        String part =
            role == Column.EVENT ? column.name : name.stem().replaceAll("(b?cc)?.*", "$1");
        rivals
            .computeIfAbsent(part, absent -> new ArrayList<>())
            .add(new Candidate(List.of(column), name, CellShape.TEXT, technical));
      }
    }
    List<SampledColumn> found = new ArrayList<>();
    for (List<Candidate> candidates : rivals.values()) {
      found.addAll(atMostOne(role, Candidate.unbeaten(candidates)));
    }
    return found;
  }

  private List<SampledColumn> atMostOne(Column role, List<SampledColumn> found)
      throws TraceException {
    if (found.size() > 1) {
      throw sample.ask(role, found);
    }
    return found;
  }

  private List<SampledColumn> free() {
    return sample.columns(c -> roles.values().stream().noneMatch(taken -> taken.contains(c)));
  }

  /** Describes every role but the time and the event, and the columns left over. */
  List<String> facts(boolean eventsUsed) {
    List<String> facts = new ArrayList<>();
    for (Column role : List.of(SENDER, RECIPIENT, CONVERSATION, Column.SIZE)) {
      boolean guessed = !sample.isHeaded() && !choices.containsKey(role);
      String how = guessed ? ", assumed from its place; --" + word(role) + " changes it" : "";
      String used = SampledColumn.labels(of(role)) + how;
      facts.add(word(role) + ": " + (first(role) < 0 ? choices.getOrDefault(role, "none") : used));
    }
    List<SampledColumn> unused = new ArrayList<>(free());
    unused.addAll(eventsUsed ? List.of() : of(Column.EVENT));
    if (!unused.isEmpty()) {
      String advice = isOpen(SENDER) ? "; if one is the sender, give --sender" : "";
      facts.add("not used: " + SampledColumn.labels(unused) + advice);
    }
    return facts;
  }
}
