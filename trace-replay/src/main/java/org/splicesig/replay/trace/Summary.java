package org.splicesig.replay.trace;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.read.RecordedTrace;

/**
 * Statistics of a trace. Ties, silence, rate and locality count only its messages.
 *
 * @param messages the rows that are messages
 * @param logins the rows that are logins
 * @param logoffs the rows that are logoffs
 * @param skippedRows the bad rows that were left out
 * @param senders the users who wrote a message; 0 if the trace does not say
 * @param recipients the users whom a message addressed
 * @param users everyone named
 * @param conversations the conversations named
 * @param domains the distinct domains in users' ids
 * @param sizedMessages the messages that have a size
 * @param bytes the sum of those sizes
 * @param start the first event's time as written: since 1970 if {@code dated}
 * @param dated whether the times are dates
 * @param span the time from the first event to the last
 * @param resolution the tick of the trace's clock
 * @param ties the messages with the same time as an earlier message
 * @param longestSilence the longest time between two messages
 * @param peakPerSecond the most messages in one second of the trace's clock
 * @param localWithin1s the messages that come at most a second after the same sender's last to the
 *     same conversation or, if they have none, the same recipients
 * @param localWithin5s the same for five seconds
 */
public record Summary(
    long messages,
    long logins,
    long logoffs,
    long skippedRows,
    int senders,
    int recipients,
    int users,
    int conversations,
    int domains,
    long sizedMessages,
    long bytes,
    Duration start,
    boolean dated,
    Duration span,
    Duration resolution,
    long ties,
    Duration longestSilence,
    long peakPerSecond,
    long localWithin1s,
    long localWithin5s) {

  /**
   * Sums up a trace in one pass, in memory that does not grow with its length.
   *
   * @throws IOException if the trace cannot be read
   */
  public static Summary of(Trace trace) throws IOException {
    RecordedTrace recorded = trace instanceof RecordedTrace r ? r : null;
    SummaryBuilder builder = new SummaryBuilder(recorded == null ? 0 : recorded.firstNanos());
    trace.forEach(builder);
    return builder.summary(
        trace, recorded != null && recorded.dated(), recorded == null ? 0 : recorded.skippedRows());
  }

  /** Returns the first event's date, or null if the times count from a start. */
  public @Nullable Instant first() {
    return dated ? Instant.EPOCH.plus(start) : null;
  }

  /** Returns the last event's date, or null if the times count from a start. */
  public @Nullable Instant last() {
    return dated ? Instant.EPOCH.plus(start).plus(span) : null;
  }
}
