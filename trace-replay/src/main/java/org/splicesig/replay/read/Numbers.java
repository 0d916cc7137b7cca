package org.splicesig.replay.read;

import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.trace.TraceException;

/** Reads one column's numbers as any locale writes them, once its decimal mark is settled. */
final class Numbers {
  private static final String EXPONENT = "([eE][+-]?\\d{1,2})?";
  private static final Pattern ANY =
      Pattern.compile("[+-]?[.,]?\\d+([.,' ]\\d{3})*([.,]\\d*)?" + EXPONENT);
  private static final Pattern PLAIN = Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)" + EXPONENT);
  private static final Pattern WITH_POINT = written(",", "\\.");
  private static final Pattern WITH_COMMA = written("\\.", ",");

  /** The decimal mark, or null if unknown. If null, a point is decimal and a comma is refused. */
  private final @Nullable Character mark;

  private Numbers(@Nullable Character mark) {
    this.mark = mark;
  }

  private static Pattern written(String group, String mark) {
    return Pattern.compile(
        "[+-]?(\\d*|[1-9]\\d{0,2}([" + group + "' ]\\d{3})+)(" + mark + "\\d*)?" + EXPONENT);
  }

  /** Infers the decimal mark. In a {@code whole} column of integers, 1,234 is read as 1234. */
  static Numbers of(List<String> cells, @Nullable Character given, boolean whole)
      throws TraceException {
    if (given != null) {
      return new Numbers(given);
    }
    List<String> all = cells.stream().filter(Numbers::looksLike).map(Numbers::narrow).toList();
    long points = all.stream().filter(n -> !WITH_COMMA.matcher(n).matches()).count();
    long commas = all.stream().filter(n -> !WITH_POINT.matcher(n).matches()).count();
    if (points + commas > 0) {
      return new Numbers(commas > points ? ',' : '.');
    }
    // A column that has "18" drops trailing zeros, so its "1.230" may mean 1230 and not 1.23.
    boolean bare = all.stream().anyMatch(n -> n.matches("[1-9]\\d*"));
    for (String number : all) {
      if (!whole && (number.contains(",") || (bare && number.matches(".*\\.\\d\\d0")))) {
        throw new TraceException(
            "the time "
                + TraceWording.quote(number)
                + " may have a decimal mark or a thousands mark",
            "Give --decimal-mark point or --decimal-mark comma.");
      }
    }
    return new Numbers(whole ? Character.valueOf('.') : null);
  }

  static boolean looksLike(String cell) {
    return cell.length() <= CellShape.MAX_CHARS && ANY.matcher(narrow(cell)).matches();
  }

  /** Returns a cell's value, taking a comma as a decimal point, or NaN if it is no plain number. */
  static double roughly(String cell) {
    String text = cell.replace(',', '.');
    return PLAIN.matcher(text).matches() ? Double.parseDouble(text) : Double.NaN;
  }

  static double median(List<String> cells) {
    double[] values =
        cells.stream().mapToDouble(Numbers::roughly).filter(Double::isFinite).sorted().toArray();
    return values.length == 0 ? Double.NaN : values[values.length / 2];
  }

  /** Returns the value of up to 18 digits from {@code start} to {@code end}, or -1. */
  static long digits(String text, int start, int end) {
    if (end <= start || end - start > 18 || end > text.length()) {
      return -1;
    }
    long value = 0;
    for (int i = start; i < end; i++) {
      int digit = text.charAt(i) - '0';
      if (digit < 0 || digit > 9) {
        return -1;
      }
      value = 10 * value + digit;
    }
    return value;
  }

  /** Turns full-width digits and no-break spaces into plain ones. */
  static String narrow(String text) {
    return Normalizer.normalize(text, Normalizer.Form.NFKC);
  }

  char mark() {
    return mark == null ? '.' : mark;
  }

  /** Returns a cell's value, or null if it is not a number as this column writes them. */
  @Nullable BigDecimal parse(String cell) {
    if (!looksLike(cell)) {
      return null;
    }
    String text = narrow(cell);
    boolean comma = mark() == ',';
    if (!(comma ? WITH_COMMA : WITH_POINT).matcher(text).matches()
        || (mark == null && text.contains(","))) {
      return null;
    }
    return new BigDecimal(text.replaceAll(comma ? "[.' ]" : "[,' ]", "").replace(',', '.'));
  }
}
