package org.splicesig.cli.serve;

import java.util.logging.Handler;
import java.util.logging.Logger;

/** Sends every library's log to standard error, a line for each record. */
final class Logs {
  private Logs() {}

  /** Returns the handler, which must be flushed before the process exits. */
  static Handler install() {
    Logger root = Logger.getLogger("");
    for (Handler old : root.getHandlers()) {
      root.removeHandler(old);
    }
    FatalErrors.install(); // First, since the filter below removes a record's exception.
    Handler handler = QueuedLog.writingTo(System.err);
    handler.setFilter(new ClientFaultFilter());
    root.addHandler(handler);
    return handler;
  }
}
