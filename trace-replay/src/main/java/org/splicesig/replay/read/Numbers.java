package org.splicesig.replay.read;

import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.trace.TraceException;

/**
 * Reads one column's numbers as any locale writes them, once its decimal mark is settled. If the
 * mark is unknown, a point is decimal and a comma is refused.
 */
record Numbers(@Nullable Character mark) {
  private static final String EXPONENT = "([eE][+-]?\\d{1,2})?";
  private static final Pattern ANY =
      Pattern.compile("[+-]?[.,]?\\d+([.,' ]\\d{3})*([.,]\\d*)?" + EXPONENT);
  private static final Pattern PLAIN = Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)" + EXPONENT);

  private static final Pattern GROUP_MARK = Pattern.compile("(?<!^0)[.,](?=\\d{3}\\b)");
  private static final Pattern WITH_POINT = written(",", "\\.");
  private static final Pattern WITH_COMMA = written("\\.", ",");

  private static Pattern written(String group, String mark) {
    return Pattern.compile(
        "[+-]?(\\d*|[1-9]\\d{0,2}([" + group + "' ]\\d{3})+)(" + mark + "\\d*)?" + EXPONENT);
  }

  /** Infers the decimal mark. A {@code whole} column holds integers. */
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
      boolean padded = bare && number.matches(".*\\.\\d\\d0");
      if (whole ? !bare && number.endsWith(".000") : number.contains(",") || padded) {
        throw new TraceException(
            "the number " + TraceWording.quote(number) + " may have a decimal or a thousands mark",
            "Give --decimal-mark point or --decimal-mark comma");
      }
    }
    return new Numbers(null);
  }

  static boolean looksLike(String cell) {
    return cell.length() <= CellShape.MAX_CHARS && ANY.matcher(narrow(cell)).matches();
  }

  /** Returns a cell's value, taking a comma as a decimal point, or NaN if it is no plain number. */
  static double roughly(String cell) {
    String text = cell.length() > CellShape.MAX_CHARS ? "" : cell.replace(',', '.');
    return PLAIN.matcher(text).matches() ? Double.parseDouble(text) : Double.NaN;
  }

  /** Composes accents, and turns full-width characters and no-break spaces into plain ones. */
  static String narrow(String text) {
    return Normalizer.normalize(text, Normalizer.Form.NFKC);
  }

  /** Returns whether a cell is digits with at most one point, faster than a pattern would. */
  private static boolean isSimple(String cell) {
    int digits = 0;
    for (int i = 0; i < cell.length(); i++) {
      digits += cell.charAt(i) >= '0' && cell.charAt(i) <= '9' ? 1 : 0;
    }
    return digits > 0 && cell.length() == digits + (cell.indexOf('.') < 0 ? 0 : 1);
  }

  boolean hasComma() {
    return mark != null && mark == ',';
  }

  /** As {@link #parse}, for an integer: unless the mark is known, 1,234 and 1.234 are 1234. */
  @Nullable BigDecimal parseWhole(String cell) {
    return parse(
        mark == null && cell.length() > 4 ? GROUP_MARK.matcher(cell).replaceAll("") : cell);
  }

  /** Returns a cell's value, or null if it is not a number as this column writes them. */
  @Nullable BigDecimal parse(String cell) {
    if (cell.length() <= CellShape.MAX_CHARS && !hasComma() && isSimple(cell)) {
      return new BigDecimal(cell);
    } else if (!looksLike(cell)) {
      return null;
    }
    String text = narrow(cell);
    boolean doubtful = mark == null && text.contains(",");
    String plain = text.replaceAll(hasComma() ? "[.' ]" : "[,' ]", "").replace(',', '.');
    boolean valid = !doubtful && (hasComma() ? WITH_COMMA : WITH_POINT).matcher(text).matches();
    return valid ? new BigDecimal(plain) : null;
  }
}
