package org.splicesig.replay.run;

import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.traffic.Post;
import org.splicesig.replay.traffic.Source;
import org.splicesig.replay.traffic.StatelessRandom;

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

  private final Source<SignedPost> signedPosts;
  private final Faults faults;
  private final Meter meter;
  private final StatelessRandom lost;
  private final StatelessRandom held;
  private final StatelessRandom forged;

  // Holds only reordered messages. The uniform delay is simply added to each arrival's time.
  private final ReplayScheduler heldBack = new ReplayScheduler();
  private final Queue<Arrival> ready = new ArrayDeque<>();

  public Links(Source<SignedPost> signedPosts, Faults faults, StatelessRandom rng, Meter meter) {
    this.signedPosts = signedPosts;
    this.faults = faults;
    this.meter = meter;
    lost = rng.named("lost");
    held = rng.named("held");
    forged = rng.named("forged");
  }

  @Override
  public @Nullable Arrival next() {
    while (ready.isEmpty()) {
      SignedPost signedPost = signedPosts.next();
      while (heldBack.nextAt() < (signedPost == null ? Post.NEVER : signedPost.at())) {
        heldBack.runNext();
      }
      if (signedPost == null) {
        break;
      }
      for (int i = 0; i < signedPost.post().to().length; i++) {
        send(signedPost, signedPost.post().to()[i], signedPost.post().neededAt()[i]);
      }
    }
    return ready.poll();
  }

  private void send(SignedPost signedPost, int to, long neededAt) {
    Post post = signedPost.post();
    if (lost.chance(faults.loss, post.id(), to)) {
      meter.lost += PostList.size(signedPost.list());
      return;
    }
    long hold =
        held.chance(faults.reordering, post.id(), to) ? held.below(HOLD_NANOS, post.id(), ~to) : 0;
    long at = signedPost.at() + hold + faults.delayNanos;
    Arrival arrival =
        new Arrival(
            at,
            post.home(),
            to,
            post.id(),
            post.size(),
            signedPost.signature(),
            neededAt,
            false,
            signedPost.list());
    if (hold == 0) {
      arrive(arrival);
    } else {
      heldBack.at(signedPost.at() + hold, () -> arrive(arrival));
    }
  }

  private void arrive(Arrival arrival) {
    // The forgery goes first, which gives it the best chance of taking the real one's place.
    if (forged.chance(faults.forgery, arrival.id(), arrival.to())) {
      ready.add(
          RelayForgery.of(arrival, forged.below(Integer.MAX_VALUE, arrival.id(), ~arrival.to())));
    }
    ready.add(arrival);
  }
}
