package org.splicesig.replay.read;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.splicesig.replay.trace.TraceException;

/** A regular expression whose named groups are columns. RE2 takes linear time on any line. */
final class LinePattern implements LineRecords.Parser {
  /** The Common Log Format, with anything after it, and perhaps a virtual host before it. */
  static final String ACCESS_LOG =
      "^(?:\\S+ )?(?<client>\\S+) \\S+ (?<login>\\S+) \\[(?<time>[^\\]]+)\\]"
          + " \"(?<request>(?:[^\"\\\\]|\\\\.)*)\" (?<status>\\d+|-) (?<bytes>\\d+|-)";

  /** What may follow a time: IRC's nick, a chat's name, a key and value, or no sender. */
  private static final List<String> SENDERS =
      List.of(
          "\\W* <[ @+]?(?<sender>[^>]+)>",
          "\\]?(?: -)? (?<sender>[^:<\\[]+): ",
          ".*\\b(?:from|user|sender)=[<\"]?(?<sender>[^\\s>\",]+)",
          "");

  private static final Pattern REPEAT = Pattern.compile("(\\)|\\\\E)?\\{(?:\\d+,)?(\\d{1,4}),?\\}");

  private final Pattern pattern;
  private final Map<Integer, String> groups = new TreeMap<>();

  LinePattern(String text) throws TraceException {
    // RE2/J writes out every repeat, and so a short pattern could fill the memory.
    double size = text.length();
    for (Matcher repeat = REPEAT.matcher(text); size <= Limits.PATTERN && repeat.find(); ) {
      int count = Math.max(1, Integer.parseInt(repeat.group(2)));
      size = repeat.start(1) < 0 ? size + count : size * count;
    }
    if (size > Limits.PATTERN) {
      throw unusable("with its repeats, it may be over " + Limits.PATTERN + " characters");
    }
    try {
      pattern = Pattern.compile(text);
    } catch (PatternSyntaxException e) {
      throw unusable(e.getDescription() + " at " + TraceWording.quote(e.getPattern()));
    }
    pattern.namedGroups().forEach((name, group) -> groups.put(group, name));
    if (groups.isEmpty()) {
      throw unusable("it has no named group");
    }
  }

  private static TraceException unusable(String why) {
    return new TraceException(
        "--pattern cannot be used: " + why,
        "Give one in RE2's syntax, such as '^(?<time>\\S+) (?<sender>\\S+)'.");
  }

  boolean matches(String line) {
    return pattern.matcher(line).find();
  }

  @Override
  public Row parse(String line, FieldTable fields, long number) throws IOException {
    Matcher m = pattern.matcher(line);
    if (!m.find()) {
      return Row.broken(number, "it does not match the pattern");
    }
    for (Map.Entry<Integer, String> group : groups.entrySet()) {
      String value = m.group(group.getKey());
      fields.put(group.getValue(), value == null ? "" : value);
    }
    return fields.endRow(number);
  }

  /** Stops if lines have times, with patterns that find those and perhaps a sender. */
  static void refuseLog(List<String> lines) throws TraceException {
    List<String> flags = new ArrayList<>();
    List<String> times = lines.stream().map(TimeSpans::pattern).filter(t -> !t.isEmpty()).toList();
    for (String sender : times.isEmpty() ? List.<String>of() : SENDERS) {
      Pattern tried = Pattern.compile(Sample.commonest(times, "") + sender);
      long good = lines.stream().map(tried::matcher).filter(LinePattern::findsTime).count();
      String skip = good < lines.size() ? " --skip-bad-rows" : "";
      if (10 * good > lines.size()) {
        flags.add(TraceWording.flag("pattern", tried.pattern()) + skip);
      }
    }
    if (!flags.isEmpty()) {
      throw TraceWording.ask("its lines have times, but are not a table", flags.stream());
    }
  }

  private static boolean findsTime(Matcher line) {
    return line.find() && CellShape.of(line.group("time")).atLeast(CellShape.CLOCK);
  }
}
