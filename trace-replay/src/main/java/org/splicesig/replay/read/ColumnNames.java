package org.splicesig.replay.read;

import java.text.Normalizer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.trace.Column;

/** The usual names of columns, and those that the user gave. Case and punctuation do not count. */
final class ColumnNames {
  static final int UNKNOWN = Integer.MAX_VALUE;

  /** The rank penalty for each level of nesting. It exceeds the rank of any unnested name. */
  static final int NESTED = 100;

  private static final Pattern BETWEEN_WORDS =
      Pattern.compile("[^\\p{L}\\p{N}]+|(?<=\\p{Ll})(?=\\p{Lu})");

  /** Suffixes, best first: an id, then an address, and last a name, which two people may share. */
  private static final List<String> ID_SUFFIXES =
      List.of(
          "id ids userid nodeid uid jid key",
          "",
          "address addresses addr email emailaddress emailaddressaddress user number",
          "username login handle",
          "name names");

  private static final Map<Column, Map<String, Integer>> RANKS =
      Map.of(
          Column.TIME,
          ranks(
              List.of(""),
              """
              time timestamp ts date datetime dateandtime eventtime eventdate eventtimestamp \
              originserverts unixtime unixts unixtimestamp epoch epochtime sentat senttime \
              sendtime sentdate datesent timesent createdat createtime createdtime creationtime \
              creationdate createddate createddatetime sentdatetime messagetime messagedate \
              postedat occurredat""",
              """
              t sent created when at unix seconds secs sec millis ms elapsed reltime relativetime \
              timeoffset eventts dateunixtime starttime logtime utc datum zeit fecha""",
              "received receivedat receivedtime datereceived receiveddatetime day"),
          Column.SENDER,
          ranks(
              ID_SUFFIXES,
              "sender from src author writer sentby",
              "user source actor originator caller poster creator usera user1 node1",
              "agent who nick nickname uid account client origin u"),
          Column.RECIPIENT,
          ranks(
              ID_SUFFIXES,
              "recipient recipients to receiver receivers dst dest rcpt rcptto torecipients sentto",
              "target targets tgt destination addressee callee userb user2 node2",
              "whom v"),
          Column.CONVERSATION,
          ranks(
              ID_SUFFIXES,
              "conversation conv room channel chat chatroom wave document doc",
              "thread group",
              "topic stream"),
          Column.SIZE,
          ranks(
              List.of("", "bytes inbytes b"),
              "size bytes messagesize msgsize payloadsize bodysize messagebytes payloadbytes",
              "length len messagelength msglen textlength bodylength contentlength nbytes"),
          Column.EVENT,
          ranks(List.of("", "type kind name"), "event type action kind op activity"));

  private final ReadSettings settings;
  private final @Nullable TimePattern pattern;

  ColumnNames(ReadSettings settings, @Nullable TimePattern pattern) {
    this.settings = settings;
    this.pattern = pattern;
  }

  private static Map<String, Integer> ranks(List<String> suffixes, String... tiers) {
    Map<String, Integer> ranks = new HashMap<>();
    for (int tier = 0; tier < tiers.length; tier++) {
      for (String name : tiers[tier].split(" ", -1)) {
        for (int i = 0; i < suffixes.size(); i++) {
          for (String suffix : suffixes.get(i).split(" ", -1)) {
            ranks.putIfAbsent(name + suffix, 10 * tier + i);
          }
        }
      }
    }
    return ranks;
  }

  /** Returns how well a name suits a role: 0 is best, and {@link #UNKNOWN} not at all. */
  static int rank(Column role, String name) {
    if (name.length() > 4 * CellShape.MAX_CHARS
        || (role != Column.RECIPIENT && name.contains("[]"))) {
      return UNKNOWN;
    }
    Map<String, Integer> ranks = RANKS.getOrDefault(role, Map.of());
    List<String> words = words(name);
    Integer rank = ranks.get(String.join("", words));
    if (rank == null && role == Column.TIME && words.size() > 1) {
      String last = words.get(words.size() - 1);
      if (Unit.named(last) != null || last.matches("utc|gmt|iso|local|epoch|unix")) {
        rank = ranks.get(String.join("", words.subList(0, words.size() - 1)).replaceAll("in$", ""));
      }
    }
    int dot = name.indexOf('.');
    if (rank != null || dot < 0 || name.substring(0, dot).endsWith("[]")) {
      return rank == null ? UNKNOWN : rank;
    }
    int inner = rank(role, name.substring(dot + 1));
    return inner == UNKNOWN ? UNKNOWN : inner + NESTED;
  }

  /** Returns the unit that ends a name such as {@code time_ms}, or null. */
  static @Nullable Unit unit(String name) {
    List<String> words = words(name);
    return words.isEmpty() ? null : Unit.named(words.get(words.size() - 1));
  }

  static String plain(String name) {
    return String.join("", words(name));
  }

  static boolean isCopyList(String name) {
    String plain = plain(name);
    return plain.matches("b?cc.*") && rank(Column.RECIPIENT, plain.replaceAll("^b?cc", "to")) < 10;
  }

  private static List<String> words(String name) {
    return Arrays.stream(BETWEEN_WORDS.split(Normalizer.normalize(name, Normalizer.Form.NFKC), -1))
        .filter(word -> !word.isEmpty())
        .map(word -> word.toLowerCase(Locale.ROOT))
        .toList();
  }

  /** Returns the zero-based index for a choice such as "3", or -1 if the choice is a name. */
  static int position(String choice) {
    return choice.matches("[1-9]\\d{0,8}") ? Integer.parseInt(choice) - 1 : -1;
  }

  static boolean means(String choice, String name) {
    return position(choice) < 0
        && (choice.equals(name) || (!plain(name).isEmpty() && plain(choice).equals(plain(name))));
  }

  boolean isChosen(String name) {
    return settings.columns.values().stream().anyMatch(choice -> means(choice, name));
  }

  boolean isChosen(int column) {
    return settings.columns.values().stream().anyMatch(choice -> position(choice) == column);
  }

  boolean isKnown(String name) {
    return !Numbers.looksLike(name)
        && (isChosen(name)
            || isCopyList(name)
            || Arrays.stream(Column.values()).anyMatch(role -> rank(role, name) != UNKNOWN));
  }

  boolean namesTime(List<String> names) {
    String choice = settings.columns.get(Column.TIME);
    if (choice != null && position(choice) >= 0) {
      return position(choice) < names.size();
    }
    return names.stream()
        .anyMatch(
            name -> choice == null ? rank(Column.TIME, name) != UNKNOWN : means(choice, name));
  }

  /** Returns whether any cell could be a time, which suggests that the row is not a header. */
  boolean holdsTime(Row row) {
    return row.cells().stream().anyMatch(cell -> shape(cell).mayBeTime());
  }

  CellShape shape(String cell) {
    return pattern != null && pattern.matches(cell) ? CellShape.DATE_AND_CLOCK : CellShape.of(cell);
  }
}
