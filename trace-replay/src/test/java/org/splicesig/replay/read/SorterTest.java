package org.splicesig.replay.read;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.replay.trace.Event;
import org.splicesig.replay.trace.TraceException;

class SorterTest {
  @TempDir Path dir;

  private static String text(Event e) {
    return List.of(e.nanos(), e.kind(), e.sender(), e.conversation(), e.size())
        + Arrays.toString(e.recipients());
  }

  private static Event at(long nanos) {
    return new Event(nanos, Event.Kind.MESSAGE, 0, Spool.NOBODY, 0, 0);
  }

  @ParameterizedTest
  @ValueSource(ints = {7, 100, 2_500, 100_000})
  void sortsStablyAndRepeatably(int chunk) throws IOException {
    Random random = new Random(chunk);
    List<Event> events = new ArrayList<>();
    try (Sorter sorter = new Sorter(dir, chunk, 3)) {
      for (int i = 0; i < 5_000; i++) {
        int[] to = random.ints(i == 77 ? Limits.RECIPIENTS : i % 3).toArray();
        Event event =
            new Event(
                random.nextInt(200) - 100, List.of(Event.Kind.values()).get(i % 3), i, to, -1, i);
        events.add(event);
        sorter.add(event);
      }
      sorter.finish();
      assertTrue(sorter.runs() <= 3);
      events.sort(Comparator.comparingLong(Event::nanos));
      for (int pass = 0; pass < 2; pass++) {
        List<String> sorted = new ArrayList<>();
        Spool.Cursor cursor = sorter.read();
        for (Event event; (event = cursor.next()) != null; ) {
          sorted.add(text(event));
        }
        assertEquals(events.stream().map(SorterTest::text).toList(), sorted);
      }
    }
    assertEquals(0, dir.toFile().list().length);
  }

  @Test
  void orderedInputIsOneRun() throws IOException {
    try (Sorter sorter = new Sorter(dir, 10, 100)) {
      for (int i = 0; i < 95; i++) {
        sorter.add(at(i / 3));
      }
      sorter.finish();
      assertEquals(1, sorter.runs());
    }
  }

  @Test
  void onlyALongTraceNeedsTheDisk() throws IOException {
    try (Sorter sorter = new Sorter(dir.resolve("absent"), 2, 100)) {
      sorter.add(at(0));
      TraceException e = assertThrows(TraceException.class, () -> sorter.add(at(1)));
      assertTrue(e.remedy().contains("java.io.tmpdir"));
    }
  }
}
