package org.splicesig.cli.io;

import java.util.Locale;

/** Escapes, checks and formats text that the user gives or sees. */
public final class TerminalText {
  private static final char REPLACEMENT = 0xFFFD;

  private TerminalText() {}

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

  /** Refuses text with undecodable bytes, since different inputs would then become equal. */
  public static void requireIntact(String text, String what) throws CommandException {
    if (text.indexOf(REPLACEMENT) >= 0) {
      throw new CommandException(
          what + " is not text in this locale's encoding",
          "Write it in UTF-8, and use a UTF-8 locale such as LC_ALL=C.UTF-8.");
    }
  }

  /** Returns a count with its noun, as in "1 line" or "2 lines". */
  public static String count(long n, String noun) {
    return n + " " + noun + (n == 1 ? "" : "s");
  }
}
