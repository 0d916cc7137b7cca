package org.splicesig.cli.serve;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.time.Instant;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.Test;

class LogsTest {
  private static LogRecord entry(String message, Throwable thrown, int second) {
    LogRecord entry = new LogRecord(Level.WARNING, message);
    entry.setLoggerName("io.grpc.netty.NettyServerHandler");
    entry.setThrown(thrown);
    entry.setInstant(Instant.parse("2030-01-01T00:00:00Z").plusSeconds(second));
    return entry;
  }

  @Test
  void noTextCanBeginALine() {
    assertEquals(
        "2030-01-01T00:00:00.000Z WARNING a\\u000d\\u000ab\\u001b[2J\\u2028\n",
        new OneLineFormatter().format(entry("a\r\nb\033[2J\u2028", null, 0)));
    String line =
        new OneLineFormatter().format(entry(null, new IOException("a\nb".repeat(9999)), 0));
    assertEquals(1, line.lines().count());
    assertTrue(line.endsWith("...\n"), line);
  }

  @Test
  void clientFaultsAreShortAndRareButBugsAreNotHidden() {
    ClientFaultFilter filter = new ClientFaultFilter();
    Throwable handshake = new RuntimeException(new SSLHandshakeException("alert: unknown_ca"));
    assertTrue(filter.isLoggable(entry("Transport failed", handshake, 0)));
    assertFalse(filter.isLoggable(entry("Transport failed", handshake, 9)));
    assertTrue(filter.isLoggable(entry("Stream Error", new IllegalStateException("bug"), 9)));

    LogRecord later = entry("Transport failed", new IOException("not TLS: 746f6b656e"), 10);
    assertTrue(filter.isLoggable(later));
    assertEquals(
        "2030-01-01T00:00:10.000Z INFO a client's connection or call failed: not TLS"
            + " (and 1 since the last such line)\n",
        new OneLineFormatter().format(later));
  }
}
