package org.splicesig.replay.run;

import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.traffic.Dice;
import org.splicesig.replay.traffic.Post;
import org.splicesig.replay.traffic.Source;

/** Delivers signed posts to their servers, with simulated delay, loss, reordering and forgery. */
public final class Links implements Source<Arrival> {
  /** A reordered message is held back by up to this. */
  public static final long HOLD_NANOS = 1_000_000_000L;

  /**
   * What the links do. Each share is of all deliveries.
   *
   * @param delayNanos the time that every message takes
   * @param loss the share dropped
   * @param reordering the share held back
   * @param forgery the share preceded by a forgery
   */
  public record Faults(long delayNanos, double loss, double reordering, double forgery) {
    public static final Faults NONE = new Faults(0, 0, 0, 0);
  }

  private final Source<Letter> letters;
  private final Faults faults;
  private final Meter meter;
  private final Dice lost;
  private final Dice held;
  private final Dice forged;

  // Holds only reordered messages. The uniform delay is simply added to each arrival's time.
  private final Agenda heldBack = new Agenda();
  private final Queue<Arrival> ready = new ArrayDeque<>();

  public Links(Source<Letter> letters, Faults faults, Dice dice, Meter meter) {
    this.letters = letters;
    this.faults = faults;
    this.meter = meter;
    lost = dice.named("lost");
    held = dice.named("held");
    forged = dice.named("forged");
  }

  @Override
  public @Nullable Arrival next() {
    while (ready.isEmpty()) {
      Letter letter = letters.next();
      while (heldBack.nextAt() < (letter == null ? Post.NEVER : letter.at())) {
        heldBack.runNext();
      }
      if (letter == null) {
        break;
      }
      for (int i = 0; i < letter.post().to().length; i++) {
        send(letter, letter.post().to()[i], letter.post().neededAt()[i]);
      }
    }
    return ready.poll();
  }

  private void send(Letter letter, int to, long neededAt) {
    Post post = letter.post();
    if (lost.chance(faults.loss, post.id(), to)) {
      meter.lost++;
      return;
    }
    long hold =
        held.chance(faults.reordering, post.id(), to) ? held.below(HOLD_NANOS, post.id(), ~to) : 0;
    long at = letter.at() + hold + faults.delayNanos;
    Arrival arrival =
        new Arrival(
            at, post.home(), to, post.id(), post.size(), letter.signature(), neededAt, false);
    if (hold == 0) {
      arrive(arrival);
    } else {
      heldBack.at(letter.at() + hold, () -> arrive(arrival));
    }
  }

  private void arrive(Arrival arrival) {
    // The forgery goes first, which gives it the best chance of taking the real one's place.
    if (forged.chance(faults.forgery, arrival.id(), arrival.to())) {
      ready.add(Forgery.of(arrival, forged.below(Integer.MAX_VALUE, arrival.id(), ~arrival.to())));
    }
    ready.add(arrival);
  }
}
