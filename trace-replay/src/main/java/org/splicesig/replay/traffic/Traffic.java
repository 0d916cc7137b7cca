package org.splicesig.replay.traffic;

import org.splicesig.replay.result.Stage;

/**
 * What is played: shifted copies of a window, each with users and conversations of its own. A copy
 * that is shifted past the window's end wraps round to its start, so n copies are n times the load
 * throughout.
 *
 * @param indexedTrace the messages
 * @param homes the users' servers
 * @param window the part of the trace to play
 * @param copies how many; a fraction keeps that share of the last copy's conversations, or of the
 *     only copy's messages
 * @param speed how many times faster than the trace to play
 * @param nanos how long to play, after the speed is applied
 * @param steady whether this is a sample of an endless load. Each copy then plays another slice of
 *     the window, and every reader comes online at least three times, so that all deferred checks
 *     fall within the sample.
 * @param rng the source of the shifts
 */
public record Traffic(
    IndexedTrace indexedTrace,
    Homes homes,
    Window window,
    double copies,
    double speed,
    long nanos,
    boolean steady,
    StatelessRandom rng) {

  /** Returns the window played once through, at its own speed. */
  public static Traffic once(
      IndexedTrace indexedTrace, Homes homes, Window window, double copies, StatelessRandom rng) {
    return new Traffic(indexedTrace, homes, window, copies, 1, window.nanos(), false, rng);
  }

  /** Returns how long a steady sample takes to reach its full load. */
  public long warmUpNanos() {
    return steady ? Math.max(1, nanos / 3) : 0;
  }

  /** Returns every message. */
  public Source<Post> all() {
    return new CopyMerger(this, DestinationFinder.ANY, DestinationFinder.ANY);
  }

  /**
   * Returns the messages that one server receives, with other destinations removed, or those that
   * it signs. Signing does not depend on who is online, so those are marked as never needed.
   */
  public Source<Post> at(int server, Stage stage) {
    return stage == Stage.SIGNING
        ? new CopyMerger(this, server, DestinationFinder.ANY)
        : new CopyMerger(this, DestinationFinder.ANY, server);
  }
}
