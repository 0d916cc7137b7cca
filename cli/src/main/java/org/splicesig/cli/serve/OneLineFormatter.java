package org.splicesig.cli.serve;

import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.logging.Formatter;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import org.splicesig.internal.io.Wording;

/** Formats a record as exactly one line, even if it quotes control characters from a client. */
final class OneLineFormatter extends Formatter {
  static final int MAX_CAUSES = 8;

  private static final int MAX_CHARS = 2000;
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS'Z'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  @Override
  public String format(LogRecord entry) {
    StringBuilder text = new StringBuilder(String.valueOf(formatMessage(entry)));
    Throwable thrown = entry.getThrown();
    for (int i = 0; thrown != null && i < MAX_CAUSES; i++, thrown = thrown.getCause()) {
      text.append(": ").append(thrown);
      if (thrown.getCause() == null && thrown.getStackTrace().length > 0) {
        text.append(" in ").append(thrown.getStackTrace()[0]);
      }
    }
    if (text.length() > MAX_CHARS) {
      text.replace(MAX_CHARS, text.length(), "...");
    }
    String level = entry.getLevel().equals(Level.SEVERE) ? "ERROR" : entry.getLevel().getName();
    return TIME.format(entry.getInstant())
        + " "
        + level
        + " "
        + Wording.printable(text.toString())
        + "\n";
  }
}
