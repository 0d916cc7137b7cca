package org.splicesig.cli.io;

/** Checks text that came from an argument, a variable or the terminal. */
public final class TerminalText {
  private static final char REPLACEMENT = 0xFFFD;

  private TerminalText() {}

  /** Refuses text with undecodable bytes, since different inputs would then become equal. */
  public static void requireIntact(String text, String what) throws CommandException {
    if (text.indexOf(REPLACEMENT) >= 0) {
      throw new CommandException(
          what + " is not text in this locale's encoding",
          "Write it in UTF-8, and use a UTF-8 locale such as LC_ALL=C.UTF-8.");
    }
  }
}
