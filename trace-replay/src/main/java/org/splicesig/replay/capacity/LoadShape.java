package org.splicesig.replay.capacity;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.splicesig.replay.trace.Event;
import org.splicesig.replay.trace.Summary;
import org.splicesig.replay.trace.Trace;
import org.splicesig.replay.traffic.Window;

/**
 * How a trace's load rises and falls.
 *
 * @param peakRate the messages in its busiest second
 * @param levels the loads that it has, apart from none at all
 */
public record LoadShape(double peakRate, List<Level> levels) {
  /** A load, as a share of the peak rate, and the share of the time that it lasts. */
  record Level(double load, double time) {}

  /** The peak rate all the time. */
  static final List<Level> CONSTANT = List.of(new Level(1, 1));

  /** Cuts a trace into stretches as long as its window, and groups those of about the same load. */
  public static LoadShape of(Trace trace, Window window) throws IOException {
    Summary summary = Summary.of(trace);
    // A coarser clock puts all of a tick's messages in one second.
    double peak =
        Math.max(
            window.rate(), summary.peakPerSecond() / Math.max(1, trace.resolutionNanos() / 1e9));
    long stretch = Math.max(window.nanos(), trace.resolutionNanos());
    double stretches = Math.max(1, (double) summary.span().toNanos() / stretch);
    Stretches all = new Stretches(stretch);
    trace.forEach(all);
    all.close();
    return new LoadShape(
        peak,
        Stream.of(all.groups)
            .filter(group -> group.getCount() > 0)
            .map(
                group ->
                    new Level(
                        group.getAverage() * 1e9 / stretch / peak, group.getCount() / stretches))
            .toList());
  }

  /** Returns the mean load, as a share of the peak rate. */
  public double meanShare() {
    return levels.stream().mapToDouble(level -> level.load * level.time).sum();
  }

  private static final class Stretches implements Consumer<Event> {
    /** The stretches' counts of messages, grouped by powers of two. */
    final LongSummaryStatistics[] groups = new LongSummaryStatistics[Long.SIZE];

    private final long nanos;
    private long current;
    private long messages;

    Stretches(long nanos) {
      this.nanos = nanos;
      Arrays.setAll(groups, i -> new LongSummaryStatistics());
    }

    @Override
    public void accept(Event event) {
      if (event.nanos() / nanos != current) {
        close();
        current = event.nanos() / nanos;
      }
      messages += event.kind() == Event.Kind.MESSAGE ? 1 : 0;
    }

    void close() {
      if (messages > 0) {
        groups[Long.numberOfLeadingZeros(messages)].accept(messages);
      }
      messages = 0;
    }
  }
}
