package org.splicesig.cli.serve;

import java.util.logging.ConsoleHandler;
import java.util.logging.Handler;
import java.util.logging.Logger;

/** Sends every library's log to standard error, a line for each record. */
final class Logs {
  private Logs() {}

  static void install() {
    Logger root = Logger.getLogger("");
    for (Handler old : root.getHandlers()) {
      root.removeHandler(old);
    }
    Handler handler = new ConsoleHandler();
    handler.setFormatter(new LogLine());
    handler.setFilter(new ClientFaults());
    root.addHandler(handler);
  }
}
