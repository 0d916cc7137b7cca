package org.splicesig.replay.read;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.splicesig.replay.trace.Column;

/** The usual names of columns, and those that the user gave. Case and punctuation do not count. */
record ColumnNames(Map<Column, String> chosen) {
  /** How plainly a name says a role: "sender" is certain, "user" likely and "account" possible. */
  enum Fit {
    NONE,
    POSSIBLE,
    LIKELY,
    CERTAIN
  }

  /**
   * What a path such as {@code meta.author.id} says of a role. Its depth is 1, for {@code meta},
   * and its stem is "author". Its ending is lowest for an id and highest for a name.
   */
  record Match(Fit fit, int depth, String stem, int ending) {}

  private static final Pattern BETWEEN_WORDS =
      Pattern.compile("[^\\p{L}\\p{N}]+|(?<=\\p{Ll})(?=\\p{Lu})");
  private static final Pattern ZONE = Pattern.compile("utc|gmt|iso|local|epoch|unix(time)?");
  private static final String ID =
      "(ids?|userid|nodeid|[uj]id|key)|()|(address(?:es)?|addr|email(?:address)*|user|number)"
          + "|(username|login|handle)|(names?)";

  /** For each role: the certain, likely and possible stems, and the endings. */
  private static final Map<Column, Pattern> NAMES =
      Map.of(
          Column.TIME,
          names(
              """
              t|ts|time|timestamp|date|date(?:and)?time|originserverts|unix(?:time|ts|timestamp)|\
              epoch(?:time)?|(?:sent|created|posted|occurred)at|(?:date|time)sent|\
              (?:event|message|sen[td]|created?|creation)(?:time|date|datetime|timestamp)""",
              "sent|created|published|when|at|unix|sec(?:ond)?s|eventts|starttime|logtime|utc",
              "received(?:at|time|datetime)?|datereceived|day|rel(?:ative)?time|datum|zeit|fecha",
              "()"),
          Column.SENDER,
          names(
              "sender|from|src|author|writer|sentby",
              "user|source|actor|originator|caller|poster|creator|user[a1]|node1",
              "agent|who|nick|account|client|origin|cip",
              ID),
          Column.RECIPIENT,
          names(
              "(?:to|b?cc)?recipients?|to|b?cc|receivers?|dst|dest|rcpt|rcptto|sentto",
              "targets?|tgt|destination|addressee|callee|user[b2]|node2",
              "whom",
              ID),
          Column.CONVERSATION,
          names(
              "conv(?:ersation)?|(?:chat)?room|channel|chat|wave|doc(?:ument)?",
              "thread|group",
              "topic|stream",
              ID),
          Column.SIZE,
          names(
              "(?:message|msg|payload|body)?(?:size|bytes)",
              "(?:message|msg|text|body|content)?len(?:gth)?|nbytes",
              "(?:sc|cs)bytes|(?:body)?bytessent",
              "((?:in)?bytes|b|)"),
          Column.EVENT,
          names("event|type|action|kind", "op", "activity", "(type|kind|name|)"));

  private static Pattern names(String certain, String likely, String possible, String end) {
    return Pattern.compile("(?:(%s)|(%s)|(%s))(?:%s)".formatted(certain, likely, possible, end));
  }

  /** Matches the longest end of a path that is a usual name. Only recipients come from a list. */
  static Match match(Column role, String path) {
    String[] parts = path.split("\\.", -1);
    boolean usable =
        path.length() <= Limits.PATH && (role == Column.RECIPIENT || !path.contains("[]"));
    for (int depth = 0; usable && depth < parts.length; depth++) {
      String name = words(String.join(" ", Arrays.copyOfRange(parts, depth, parts.length)));
      String last = name.substring(name.lastIndexOf(' ') + 1);
      if (role == Column.TIME && (Unit.named(last) != null || ZONE.matcher(last).matches())) {
        name = name.replaceFirst("( in)? \\S+$", "");
      }
      Matcher m = NAMES.getOrDefault(role, BETWEEN_WORDS).matcher(name.replace(" ", ""));
      if (m.matches()) {
        int[] at = IntStream.rangeClosed(1, m.groupCount()).filter(g -> m.start(g) >= 0).toArray();
        return new Match(Fit.values()[4 - at[0]], depth, m.group(at[0]), at[1]);
      }
      usable = !parts[depth].endsWith("[]");
    }
    return new Match(Fit.NONE, parts.length - 1, "", 0);
  }

  /** Returns a name's words in lower case, with one space between each two. */
  static String words(String name) {
    String spaced = BETWEEN_WORDS.matcher(Numbers.narrow(name)).replaceAll(" ");
    return spaced.strip().toLowerCase(Locale.ROOT);
  }

  static String lastWord(String name) {
    String words = words(name);
    return words.substring(words.lastIndexOf(' ') + 1);
  }

  static String plain(String name) {
    return words(name).replace(" ", "");
  }

  /** Returns the zero-based index for a choice such as "3", or -1 if the choice is a name. */
  static int position(String choice) {
    return choice.matches("[1-9]\\d{0,8}") ? Integer.parseInt(choice) - 1 : -1;
  }

  static boolean means(String choice, String name) {
    String plain = plain(JsonFields.withoutTypes(choice));
    boolean alike = choice.equals(name) || (!plain.isEmpty() && plain.equals(plain(name)));
    return alike && position(choice) < 0;
  }

  boolean isChosen(String name, int column) {
    return chosen.values().stream().anyMatch(c -> means(c, name) || position(c) == column);
  }

  boolean isKnown(String name) {
    return !Numbers.looksLike(name)
        && (isChosen(name, Integer.MAX_VALUE)
            || NAMES.keySet().stream().anyMatch(role -> match(role, name).fit != Fit.NONE));
  }

  boolean namesTime(List<String> names) {
    String choice = chosen.get(Column.TIME);
    if (choice != null && position(choice) >= 0) {
      return position(choice) < names.size();
    }
    return names.stream()
        .anyMatch(n -> choice == null ? match(Column.TIME, n).fit != Fit.NONE : means(choice, n));
  }

  /** Returns the paths of the lists within a record whose own records have times. */
  List<String> timedLists(List<String> names) {
    return names.stream()
        .filter(n -> n.contains("[]"))
        .filter(n -> n.matches("(?i).*time") || namesTime(List.of(n.replaceAll(".*\\[]", ""))))
        .map(n -> n.substring(0, n.lastIndexOf("[]")).replace("[]", ""))
        .distinct()
        .toList();
  }
}
