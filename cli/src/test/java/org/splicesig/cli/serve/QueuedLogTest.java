package org.splicesig.cli.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.BufferedReader;
import java.io.PrintStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import org.junit.jupiter.api.Test;

class QueuedLogTest {
  @Test
  void anUnreadPipeBlocksNobodyAndEveryLineIsWrittenOrCounted() throws Exception {
    Pipe pipe = Pipe.open();
    try (PrintStream out = new PrintStream(Channels.newOutputStream(pipe.sink()), false, UTF_8);
        BufferedReader in = new BufferedReader(Channels.newReader(pipe.source(), UTF_8))) {
      QueuedLog log = QueuedLog.writingTo(out);
      int total = 4 * QueuedLog.MAX_LINES;
      for (int i = 0; i < total; i++) {
        log.publish(new LogRecord(Level.INFO, "x".repeat(1000)));
      }
      int written = 0;
      int dropped = 0;
      while (written + dropped < total) {
        String line = in.readLine();
        if (line.contains(" WARNING dropped ")) {
          dropped += Integer.parseInt(line.split(" ", -1)[3]);
        } else {
          written++;
        }
      }
      assertEquals(total, written + dropped);
      assertTrue(written >= QueuedLog.MAX_LINES && dropped > 0, written + " were written");
    }
  }
}
