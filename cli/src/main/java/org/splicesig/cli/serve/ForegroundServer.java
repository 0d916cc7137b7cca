package org.splicesig.cli.serve;

import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.logging.Handler;
import java.util.logging.Logger;
import org.splicesig.cli.io.Shell;

/** Runs a server in this process: sets up its log and signals, and waits for a stop signal. */
public final class ForegroundServer {
  /** Starts a server, once the log is ready for it. */
  public interface Starter {
    Started start() throws IOException;
  }

  /**
   * A server that is listening.
   *
   * @param banner what to print, beginning with {@link Banner#listening}
   * @param reload what SIGHUP does
   * @param stop finishes the accepted requests, and returns when the server has stopped
   */
  public record Started(String banner, Runnable reload, Runnable stop) {}

  private ForegroundServer() {}

  static Logger log() {
    return Logger.getLogger("org.splicesig.serve");
  }

  /** Serves until signalled. Stops on this thread, as logging is unreliable in shutdown hooks. */
  public static void run(Shell shell, Starter starter) throws IOException, InterruptedException {
    Handler log = Logs.install();
    try {
      serve(shell, starter, log);
    } finally {
      log.flush();
    }
  }

  private static void serve(Shell shell, Starter starter, Handler log)
      throws IOException, InterruptedException {
    CountDownLatch stop = new CountDownLatch(1);
    Signals.on("HUP", () -> {}); // By default, SIGHUP during start-up would end the process.
    Started server = starter.start();
    try {
      Signals.on("HUP", server.reload);
      if (!Signals.on("TERM", stop::countDown) || !Signals.on("INT", stop::countDown)) {
        Runtime.getRuntime().addShutdownHook(new Thread(server.stop, "splicesig-stop"));
      }
      log.flush(); // Print start-up warnings before the banner.
      shell.println(server.banner);
      shell.out().flush();
      stop.await();
      log().info("stopping: answering what was accepted");
    } finally {
      server.stop.run();
    }
    log().info("stopped");
  }
}
