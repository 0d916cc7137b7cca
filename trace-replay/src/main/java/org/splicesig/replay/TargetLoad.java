package org.splicesig.replay;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.splicesig.replay.capacity.LoadShape;
import org.splicesig.replay.traffic.IndexedTrace;
import org.splicesig.replay.traffic.Window;

/**
 * The load that a goal names: copies of the trace's busiest window, at this many messages a second.
 */
record TargetLoad(Window window, LoadShape shape, double rate) {
  private static final List<Duration> WINDOWS =
      List.of(
          Duration.ofMinutes(1), Duration.ofMinutes(10), Duration.ofHours(1), Duration.ofDays(1));

  /** A window with fewer messages might represent only a conversation or two. */
  private static final int MIN_WINDOW_MESSAGES = 500;

  static TargetLoad of(IndexedTrace indexedTrace, Goal goal) throws IOException {
    List<Duration> lengths = goal.window() == null ? WINDOWS : List.of(goal.window());
    Window window = Window.busiest(indexedTrace, lengths.get(0).toNanos());
    for (int i = 1; i < lengths.size() && window.messages() < MIN_WINDOW_MESSAGES; i++) {
      window = Window.busiest(indexedTrace, lengths.get(i).toNanos());
    }
    LoadShape shape = LoadShape.of(indexedTrace.trace(), window);
    Double rate = goal.targetRate();
    return new TargetLoad(
        window,
        shape,
        rate != null ? rate : Math.max(0.001, Math.min(1e12, goal.scale() * shape.peakRate())));
  }
}
