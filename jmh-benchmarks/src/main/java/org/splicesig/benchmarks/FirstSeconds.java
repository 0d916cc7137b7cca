package org.splicesig.benchmarks;

import java.util.ArrayList;
import java.util.List;
import org.splicesig.keys.SigningKey;

/** Measures how soon a new process reaches its final rate of signing. */
final class FirstSeconds {
  private static final int SECONDS = 6;

  private record Second(double rate, String vectors) {}

  private FirstSeconds() {}

  static ResultTable measure(Effort effort, TrafficShape traffic) throws Exception {
    SigningKey key = SigningKey.generate();
    List<Second> seconds = new ArrayList<>();
    long start = System.nanoTime();
    try (SigningLoad load = SigningLoad.saturated(key, traffic, 1)) {
      // The results are checked afterwards, since a pause would give the JIT compiler free time.
      for (long from = start; seconds.size() < SECONDS; ) {
        long due = start + (seconds.size() + 1) * effort.nanos(1);
        long messages = load.run(due - System.nanoTime());
        long to = System.nanoTime();
        seconds.add(new Second(1e9 * messages / (to - from), VectorUse.observe()));
        from = to;
      }
      load.check();
      double last = effort.plan(6, 1, 3).measure(load).get(0).rate();
      ResultTable table =
          new ResultTable(
              "One caller at saturation, by the wall clock, from just before the queue is created."
                  + " The final rate is the median of three seconds after warm-up.");
      for (Second second : seconds) {
        add(table, String.valueOf(table.rows().size() + 1), second, last);
      }
      add(table, "final", new Second(last, VectorUse.observe()), last);
      return table;
    }
  }

  private static void add(ResultTable table, String name, Second second, double last) {
    table
        .row("second", name)
        .and("messages a second", second.rate)
        .and("% of final", 100 * second.rate / last)
        .and("vectors at its end", second.vectors);
  }
}
