package org.splicesig.replay.traffic;

import org.splicesig.replay.result.Stage;

/**
 * What is played: shifted copies of a window, each with users and conversations of its own. A copy
 * that is shifted past the window's end wraps round to its start, so n copies are n times the load
 * throughout.
 *
 * @param script the messages
 * @param homes the users' servers
 * @param window the part of the trace to play
 * @param copies how many; a fraction keeps that share of the last copy's conversations, or of the
 *     only copy's messages
 * @param speed how many times faster than the trace to play
 * @param nanos how long to play, after the speed is applied
 * @param steady whether this is a sample of an endless load. Each copy then plays another slice of
 *     the window, and every reader comes online at least three times, so that all deferred checks
 *     fall within the sample.
 * @param dice the source of the shifts
 */
public record Traffic(
    Script script,
    Homes homes,
    Window window,
    double copies,
    double speed,
    long nanos,
    boolean steady,
    Dice dice) {

  /** Returns the window played once through, at its own speed. */
  public static Traffic once(Script script, Homes homes, Window window, double copies, Dice dice) {
    return new Traffic(script, homes, window, copies, 1, window.nanos(), false, dice);
  }

  /** Returns how long a steady sample takes to reach its full load. */
  public long warmUpNanos() {
    return steady ? Math.max(1, nanos / 3) : 0;
  }

  /** Returns every message. */
  public Source<Post> all() {
    return new Player(this, Audience.ANY, Audience.ANY);
  }

  /** Returns the messages that one server signs, or receives (with other destinations removed). */
  public Source<Post> at(int server, Stage stage) {
    return stage == Stage.SIGNING
        ? new Player(this, server, Audience.ANY)
        : new Player(this, Audience.ANY, server);
  }
}
