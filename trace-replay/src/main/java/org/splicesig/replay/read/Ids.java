package org.splicesig.replay.read;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Normalises ids: 12.0 becomes 12, and "Al &lt;Al@X.org&gt;" becomes al@x.org. */
final class Ids {
  private static final char REPLACEMENT = 0xFFFD;
  private static final Pattern DOMAIN =
      Pattern.compile("(?:\\w++://(?:[^/@]*+@)?+|.+@|@[^:]*+:)([^/?#\\s]{1,255}+)(?:[/?#]|$)");
  private static final Set<String> MISSING =
      Set.of("", "-", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "None", "\\N");
  private static final Pattern ERROR =
      Pattern.compile("#(N/A|NAME\\?|(REF|VALUE|NUM|NULL|DIV/0|SPILL)!|#{3,})");

  /** An id written as a floating-point number. It excludes 12e4, which is likelier hexadecimal. */
  private static final Pattern FLOAT =
      Pattern.compile(
          "\\d+[.,]0{1,2}|\\d+\\.0+|\\d([.,]\\d+)?[eE]\\+\\d\\d?|\\d\\.\\d+[eE]\\d\\d?");

  private static final Pattern GROUPED = Pattern.compile("[1-9]\\d{0,2}([, ]\\d{3})+");
  private static final Pattern LISTED = Pattern.compile("(?:\"[^\"]*+\"|<[^<>]*+>|[^,;|\\n])++");
  private static final Pattern LISTED_NAMES = Pattern.compile("[^;\\n]++");
  private static final Pattern QUOTED = Pattern.compile("(?s)^([\"'])(.*)\\1$");

  private Ids() {}

  static boolean isMissing(String cell) {
    return cell.length() <= 4 && MISSING.contains(cell);
  }

  static boolean isSpreadsheetError(String cell) {
    return cell.startsWith("#") && ERROR.matcher(cell).matches();
  }

  /** Returns a cell's one id, or "" if it has none. */
  static String one(String cell, String role) throws BadRowException {
    if (isMissing(cell) || isPlain(cell)) {
      return isMissing(cell) ? "" : cell;
    } else if (cell.indexOf(REPLACEMENT) >= 0) {
      String cause =
          "the " + role + " " + TraceWording.quote(cell) + " is not text in this encoding";
      throw new BadRowException(cause, "Give --encoding, such as windows-1252");
    } else if (cell.indexOf(Row.NEXT_VALUE) >= 0 || isSpreadsheetError(cell)) {
      throw new BadRowException("the " + role + " " + TraceWording.quote(cell) + " is not one id");
    }
    int open = cell.lastIndexOf('<');
    int close = cell.indexOf('>', open + 1);
    String id = open >= 0 && close > open + 1 ? cell.substring(open + 1, close).strip() : cell;
    if (id.indexOf('@') > 0) {
      return id.toLowerCase(Locale.ROOT);
    }
    return Character.isDigit(cell.charAt(0)) && Numbers.looksLike(id) ? number(id, role) : id;
  }

  private static boolean isPlain(String cell) {
    return cell.chars().allMatch(c -> (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z'));
  }

  private static String number(String cell, String role) throws BadRowException {
    String id = Numbers.narrow(cell);
    if (GROUPED.matcher(id).matches()) {
      return id.replaceAll("\\D", "");
    } else if (!FLOAT.matcher(id).matches()) {
      return id;
    }
    BigDecimal value = new BigDecimal(id.replace(',', '.'));
    if (value.scale() < 0 && value.doubleValue() >= 1e9) {
      throw new BadRowException(
          "the %s '%s' has lost its last digits, as in a spreadsheet".formatted(role, id),
          "Export the trace again with that column as text");
    }
    return value.stripTrailingZeros().toPlainString();
  }

  /** Adds each id that a cell lists. If {@code commaNumbers}, "12,0" is a single id. */
  static void several(String cell, boolean commaNumbers, List<String> into) throws BadRowException {
    boolean single = isPlain(cell) || (commaNumbers && Numbers.looksLike(cell));
    for (String part : single ? List.of(cell) : split(cell)) {
      String id = one(part, "recipient");
      if (!id.isEmpty()) {
        into.add(id);
      }
    }
  }

  private static List<String> split(String cell) {
    boolean bracketed = cell.matches("(?s)\\[.*]|\\{.*}");
    String list = bracketed ? cell.substring(1, cell.length() - 1) : cell;
    // "Doe, Jo; Roe, Al" is two people, and so is "Doe, Jo <j@x>, a@x".
    boolean names = list.indexOf('@') < 0 && (list.contains(";") || list.contains("\n"));
    boolean angled = list.indexOf('<') >= 0 && list.indexOf('@') >= 0;
    List<String> parts = new ArrayList<>();
    for (Matcher m = (names ? LISTED_NAMES : LISTED).matcher(list); m.find(); ) {
      String part = QUOTED.matcher(m.group().strip()).replaceFirst("$2").strip();
      boolean surname = angled && part.indexOf('@') < 0 && list.startsWith(",", m.end());
      boolean emptyGroup = part.endsWith(":"); // As in "undisclosed-recipients:;".
      if (!angled && part.indexOf(' ') > 0 && isRun(part)) {
        parts.addAll(List.of(part.split(" +", -1)));
      } else if (!surname && !emptyGroup) {
        parts.add(part);
      }
    }
    return parts;
  }

  /** Returns whether the words are all addresses or all numbers, and so not one name. */
  private static boolean isRun(String part) {
    boolean addresses = Stream.of(part.split(" +", -1)).allMatch(word -> word.contains("@"));
    return addresses || part.matches("[1-9][\\d ]*");
  }

  /** Returns the host of a URL, a@host, a@host/resource or @a:host, or null. */
  static @Nullable String domain(String id) {
    Matcher m = DOMAIN.matcher(id);
    return m.lookingAt() ? m.group(1).toLowerCase(Locale.ROOT) : null;
  }
}
