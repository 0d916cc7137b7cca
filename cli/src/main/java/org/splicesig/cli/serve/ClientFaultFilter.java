package org.splicesig.cli.serve;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.logging.Filter;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * Turns the transport's reports of failed handshakes, oversized requests and the like into a short
 * line every few seconds, so that no client can fill the log. Thread-safe.
 */
final class ClientFaultFilter implements Filter {
  private static final Duration QUIET = Duration.ofSeconds(10);
  private static final Set<String> STATUS =
      Set.of("io.grpc.StatusException", "io.grpc.StatusRuntimeException");

  @GuardedBy("this")
  private Instant shownAt = Instant.EPOCH;

  @GuardedBy("this")
  private long skipped;

  @Override
  public synchronized boolean isLoggable(LogRecord entry) {
    String fault = fault(entry);
    if (fault == null) {
      return true;
    }
    if (Duration.between(shownAt, entry.getInstant()).abs().compareTo(QUIET) < 0) {
      skipped++;
      return false;
    }
    entry.setLevel(Level.INFO);
    entry.setThrown(null);
    entry.setParameters(null);
    entry.setMessage(
        "a client's connection or call failed: "
            + fault
            + (skipped == 0 ? "" : " (and " + skipped + " since the last such line)"));
    shownAt = entry.getInstant();
    skipped = 0;
    return true;
  }

  private static @Nullable String fault(LogRecord entry) {
    String logger = String.valueOf(entry.getLoggerName());
    // Keep other loggers' records: a failed accept, for example, is not a client's fault.
    if (!logger.startsWith("io.grpc.netty.") && !logger.startsWith("io.netty.handler.")) {
      return null;
    }
    Throwable cause = entry.getThrown();
    for (int i = 0;
        cause != null && i < OneLineFormatter.MAX_CAUSES;
        i++, cause = cause.getCause()) {
      String type = cause.getClass().getName();
      String text = cause.getMessage() == null ? "the connection closed" : cause.getMessage();
      if (cause instanceof SSLHandshakeException
          || (STATUS.contains(type) && cause.getCause() == null)) {
        return text;
      }
      if (cause instanceof IOException || type.startsWith("io.netty.handler.codec.http2.")) {
        // Keep only the start: the rest can quote received bytes, which may include a token.
        return text.replaceFirst("(?s)[:'\\[].*", "");
      }
    }
    return null;
  }
}
