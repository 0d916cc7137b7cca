package org.splicesig.replay.trace;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Events in time order, with at least one message, over at most a hundred years. Closing deletes
 * any temporary files. Not thread-safe.
 */
public interface Trace extends Closeable {
  /**
   * Passes on every event, oldest first and with ties in the order read. It may be called again.
   *
   * @throws IOException if a temporary file cannot be read
   */
  void forEach(Consumer<Event> action) throws IOException;

  /** Returns how many users there are, senders and recipients together. */
  int users();

  /** Returns how many conversations are named. */
  int conversations();

  /** Returns a hash of a user's id, which does not depend on the rows' order or format. */
  long fingerprint(int user);

  /** Returns the domain in a user's id, such as {@code a.example}, or null if it has none. */
  @Nullable String domain(int user);

  /** Returns the tick of the trace's clock in nanoseconds: a second, if all times are whole. */
  long resolutionNanos();

  /** Returns what to call the trace, such as its files' names. It may hold any text. */
  String name();

  /** Returns how the trace was read, one fact to a line. The lines may quote it, unescaped. */
  List<String> understanding();
}
