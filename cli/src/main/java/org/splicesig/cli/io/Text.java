package org.splicesig.cli.io;

import java.util.Locale;

/** Text on its way from or to the user. */
public final class Text {
  private static final char REPLACEMENT = 0xFFFD;

  private Text() {}

  /** Escapes whatever could move the cursor, begin a line or reorder what a terminal shows. */
  public static String printable(String text) {
    StringBuilder shown = new StringBuilder();
    text.codePoints()
        .forEach(
            c -> {
              switch (Character.getType(c)) {
                case Character.CONTROL,
                    Character.FORMAT,
                    Character.LINE_SEPARATOR,
                    Character.PARAGRAPH_SEPARATOR ->
                    shown.append(String.format(Locale.ROOT, "\\u%04x", c));
                default -> shown.appendCodePoint(c);
              }
            });
    return shown.toString();
  }

  /** Refuses text in which Java has replaced bytes, since two inputs would then be taken as one. */
  public static void requireIntact(String text, String what) throws CommandException {
    if (text.indexOf(REPLACEMENT) >= 0) {
      throw new CommandException(
          what + " is not text in this locale's encoding",
          "Write it in UTF-8, and use a UTF-8 locale such as LC_ALL=C.UTF-8.");
    }
  }

  /** Returns such as "1 line" or "2 lines". */
  public static String count(long n, String noun) {
    return n + " " + noun + (n == 1 ? "" : "s");
  }
}
