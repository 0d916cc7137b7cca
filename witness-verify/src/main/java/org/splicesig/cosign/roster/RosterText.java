package org.splicesig.cosign.roster;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.IntStream;
import org.splicesig.internal.keyfile.FramedFile;
import org.splicesig.keys.KeyFormatException;

/** Reads and writes a roster file, whose body is {@code threshold N} and a line per member. */
public final class RosterText {
  private static final String THRESHOLD = "threshold ";
  private static final String REMEDY = "Use the file that 'splicesig witness roster' wrote";

  private RosterText() {}

  public static String format(int threshold, List<RosterEntry> members) {
    StringBuilder body = new StringBuilder(THRESHOLD).append(threshold).append('\n');
    members.forEach(member -> body.append(member.toText()));
    return FramedFile.frame(RosterFiles.ROSTER, body);
  }

  public static RosterKey parse(byte[] content) throws KeyFormatException {
    List<FramedFile.Line> lines = new FramedFile(content).body(RosterFiles.ROSTER, REMEDY);
    if (lines.isEmpty()) {
      throw FramedFile.damaged(RosterFiles.ROSTER);
    }
    String first = String.join(" ", lines.get(0).words());
    if (!first.matches(THRESHOLD + "[0-9]{1,9}")) {
      throw lines.get(0).refuse("expected 'threshold N'\n" + REMEDY);
    }
    int threshold = Integer.parseInt(first.substring(THRESHOLD.length()));
    try {
      RosterKey.checkCounts(threshold, lines.size() - 1);
      return RosterKey.of(threshold, members(lines.subList(1, lines.size())));
    } catch (IllegalArgumentException e) {
      throw new KeyFormatException(e.getMessage() + "\n" + REMEDY);
    }
  }

  /** Parses in parallel, as each proof costs a pairing check. Reports the first bad line. */
  private static List<RosterEntry> members(List<FramedFile.Line> lines) throws KeyFormatException {
    RosterEntry[] members = new RosterEntry[lines.size()];
    ConcurrentSkipListMap<Integer, KeyFormatException> refusals = new ConcurrentSkipListMap<>();
    IntStream.range(0, members.length)
        .parallel()
        .filter(i -> refusals.lowerKey(i) == null)
        .forEach(
            i -> {
              try {
                members[i] = RosterEntry.parse(lines.get(i));
              } catch (KeyFormatException e) {
                refusals.put(i, e);
              }
            });
    Map.Entry<Integer, KeyFormatException> first = refusals.firstEntry();
    if (first != null) {
      throw first.getValue();
    }
    return List.of(members);
  }
}
