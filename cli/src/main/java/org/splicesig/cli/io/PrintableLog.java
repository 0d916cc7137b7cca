package org.splicesig.cli.io;

import java.util.logging.Formatter;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.splicesig.internal.io.Wording;

/** Escapes control characters in the libraries' log, where gRPC quotes what a server sent. */
final class PrintableLog extends Formatter {
  private PrintableLog() {}

  static void install() {
    for (Handler handler : Logger.getLogger("").getHandlers()) {
      handler.setFormatter(new PrintableLog());
    }
  }

  @Override
  public String format(LogRecord entry) {
    return "splicesig: " + Wording.printable(String.valueOf(formatMessage(entry))) + "\n";
  }
}
