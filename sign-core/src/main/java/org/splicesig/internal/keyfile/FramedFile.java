package org.splicesig.internal.keyfile;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.splicesig.keys.KeyFormatException;

/**
 * Parses splicesig's own text files, such as rosters and shares. The <i>frame</i> is a first line
 * {@code splicesig KIND VERSION} and a last line {@code end}, which shows that the file is whole.
 * Between them are lines of words, and {@code #} starts a comment. A witness's {@code .member} file
 * is one line with no frame.
 */
public final class FramedFile {
  public static final String ROSTER = "roster";
  public static final String MEMBER = "member";
  public static final String WITNESS_KEY = "witness-key";
  public static final String THRESHOLD_KEY = "threshold-key";
  public static final String THRESHOLD_MEMBER = "threshold-member";
  public static final String THRESHOLD_ROSTER = "threshold-roster";
  public static final String THRESHOLD_SHARE = "threshold-share";
  public static final String THRESHOLD_BANS = "threshold-bans";
  public static final String THRESHOLD_CHECKS = "threshold-checks";

  /** The most that any key file holds. */
  public static final int MAX_BYTES = KeyReader.MAX_BYTES;

  private static final List<String> THRESHOLD_KINDS =
      List.of(
          THRESHOLD_KEY,
          THRESHOLD_MEMBER,
          THRESHOLD_ROSTER,
          THRESHOLD_SHARE,
          THRESHOLD_BANS,
          THRESHOLD_CHECKS);
  private static final String MAGIC = "splicesig";
  private static final String END = "end";
  private static final Pattern ANY_VERSION = Pattern.compile("v[1-9][0-9]{0,3}");
  private static final Pattern SPACES = Pattern.compile(" +");

  /** A line that has words, and its number from 1. */
  public record Line(int number, List<String> words) {
    /** Returns an error that names this line's number. */
    public KeyFormatException refuse(String message) {
      return new KeyFormatException("line " + number + ": " + message);
    }
  }

  private final List<Line> lines = new ArrayList<>();
  private final boolean tooLong;

  public FramedFile(byte[] content) {
    tooLong = content.length > MAX_BYTES;
    int number = 0;
    for (String line : KeyText.decodeUnstripped(content).lines().toList()) {
      number++;
      int comment = line.indexOf('#');
      String words = (comment < 0 ? line : line.substring(0, comment)).strip();
      if (!words.isEmpty()) {
        lines.add(new Line(number, List.of(SPACES.split(words))));
      }
    }
  }

  /** Returns the first line of a file of this kind, without its line end. */
  public static String header(String kind) {
    return MAGIC + " " + kind + " v" + newestVersion(kind);
  }

  /** Returns the version that is written. Every one from 1 up to it is read. */
  private static int newestVersion(String kind) {
    return kind.equals(THRESHOLD_BANS) ? 2 : 1;
  }

  /** Returns the version of a framed file that {@link #body} has accepted. */
  public int version() {
    return Integer.parseInt(lines.get(0).words.get(2).substring(1));
  }

  /** Adds the header and {@code end} lines to a body, which must end with a line feed. */
  public static String frame(String kind, CharSequence body) {
    return header(kind) + "\n" + body + END + "\n";
  }

  /** Returns whether the file starts as one of this kind. */
  public boolean is(String kind) {
    List<String> first = lines.isEmpty() ? List.of() : lines.get(0).words;
    return kind.equals(MEMBER)
        ? first.indexOf(MEMBER) == 0
        : first.indexOf(MAGIC) == 0 && first.indexOf(kind) == 1;
  }

  /**
   * Returns the lines inside the frame of a whole file of this kind.
   *
   * @param remedy where to get such a file, if this is something else
   */
  public List<Line> body(String kind, String remedy) throws KeyFormatException {
    if (!is(kind)) {
      throw new KeyFormatException("found " + found() + ", not " + name(kind) + "\n" + remedy);
    }
    if (tooLong) {
      throw UnusableFiles.notAKey("more than 1 MiB of data");
    }
    if (kind.equals(MEMBER)) {
      return List.copyOf(lines);
    }
    List<String> header = lines.get(0).words;
    if (header.size() != 3 || !ANY_VERSION.matcher(header.get(2)).matches()) {
      throw DamagedFiles.in(name(kind));
    }
    if (version() > newestVersion(kind)) {
      throw new KeyFormatException(
          "found %s in format %s, and this release reads v%s\nUse a newer splicesig"
              .formatted(name(kind), header.get(2), newestVersion(kind)));
    }
    int end = lines.stream().map(Line::words).toList().indexOf(List.of(END));
    if (end < 0) {
      throw damaged(kind);
    }
    if (end < lines.size() - 1) {
      throw lines.get(end + 1).refuse("found text after 'end'\nRemove it, or start it with #");
    }
    return List.copyOf(lines.subList(1, end));
  }

  public static KeyFormatException damaged(String kind) {
    return DamagedFiles.in(name(kind));
  }

  /** Names a kind of file, with its article. */
  public static String name(String kind) {
    return switch (kind) {
      case ROSTER -> "a witness roster";
      case MEMBER -> "a witness's .member file";
      case WITNESS_KEY -> "a witness's secret key";
      case THRESHOLD_KEY -> "a threshold member's identity key";
      case THRESHOLD_MEMBER -> "a threshold group's .member file";
      case THRESHOLD_ROSTER -> "a threshold group's roster";
      case THRESHOLD_SHARE -> "a threshold party's share";
      case THRESHOLD_BANS -> "a threshold party's bans";
      case THRESHOLD_CHECKS -> "a threshold party's .checks file";
      default -> "a " + kind + " file";
    };
  }

  /** Throws if this is one of a group's files. Call it where an ordinary key is wanted. */
  void refuseAsKey() throws KeyFormatException {
    if (is(ROSTER)) {
      throw new KeyFormatException(
          "found a witness roster, not a private key\n"
              + "A roster verifies; to sign, its authority runs the group with its witness key");
    }
    if (THRESHOLD_KINDS.stream().anyMatch(this::is)) {
      throw new KeyFormatException(
          "found "
              + found()
              + ", not an ordinary key\n"
              + "Verify with the group's .pub, and sign through a service that names the group");
    }
    if (is(MEMBER) || is(WITNESS_KEY)) {
      throw new KeyFormatException(
          "found "
              + found()
              + ", which serves only as part of a group\n"
              + "To sign or verify, give the group's roster; 'splicesig keygen' makes a key that signs alone");
    }
  }

  private String found() {
    for (String kind :
        Stream.concat(Stream.of(ROSTER, MEMBER, WITNESS_KEY), THRESHOLD_KINDS.stream()).toList()) {
      if (is(kind)) {
        return name(kind);
      }
    }
    if (lines.isEmpty()) {
      return "an empty file";
    }
    return lines.get(0).words.get(0).equals("-----BEGIN") ? "a PEM file" : "some other file";
  }
}
