package org.splicesig.replay.run;

import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import org.splicesig.SignMode;
import org.splicesig.SignQueue;
import org.splicesig.replay.result.StreamChoice;
import org.splicesig.replay.traffic.Dice;
import org.splicesig.replay.traffic.Post;
import org.splicesig.replay.traffic.Source;

/**
 * Signs the messages for one server as its busy peers would, without timing them or playing their
 * other traffic. Filler messages replace that traffic: some join each batch, and one filler batch
 * represents all the batches that the server misses between two that it receives. Without that
 * batch, the server would receive consecutive heads, which would overstate the gain from splicing.
 */
public final class Peers implements Source<Letter> {
  /** The most filler messages in a batch. These lengthen the paths; more would slow the replay. */
  private static final int MAX_FILLER = 16;

  /**
   * How each peer signs.
   *
   * @param batchNanos the time between its batches
   * @param othersPerSecond the messages that it signs for others
   */
  public record Habits(long batchNanos, double othersPerSecond) {}

  private final Source<Post> posts;
  private final Fleet fleet;
  private final Habits habits;
  private final Bodies bodies;
  private final Bodies filler = new Bodies(false);
  private final Dice dice;
  private final Agenda agenda = new Agenda();
  private final @Nullable Peer[] peers;
  private final Queue<Letter> ready = new ArrayDeque<>();
  private @Nullable Post upcoming;

  /** Every post must have the server under test as its only destination. */
  public Peers(Source<Post> posts, Fleet fleet, Habits habits, boolean realBodies, Dice dice) {
    this.posts = posts;
    this.fleet = fleet;
    this.habits = habits;
    this.dice = dice.named("peers");
    bodies = new Bodies(realBodies);
    peers = new Peer[fleet.servers];
    upcoming = posts.next();
  }

  @Override
  public @Nullable Letter next() {
    while (ready.isEmpty()) {
      if (upcoming != null && upcoming.at() < agenda.nextAt()) {
        Peer peer = peers[upcoming.home()];
        if (peer == null) {
          peer = new Peer(upcoming.home());
          peers[upcoming.home()] = peer;
        }
        peer.add(upcoming);
        upcoming = posts.next();
      } else if (agenda.nextAt() != Post.NEVER) {
        agenda.runNext();
      } else {
        break;
      }
    }
    return ready.poll();
  }

  private final class Peer {
    private final int number;
    private final SignQueue queue;
    private long sealsAt = -1;
    private boolean open;

    Peer(int number) {
      this.number = number;
      queue =
          fleet
              .signQueue(number, fleet.servers, key -> key)
              .sealsPerSecond(Double.POSITIVE_INFINITY)
              .capacity(Integer.MAX_VALUE, Long.MAX_VALUE)
              .timeSource(agenda)
              .stepped()
              .build();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A local key does not fail.
    void add(Post post) {
      if (!open) {
        open(post);
      }
      long stream = fleet.stream == StreamChoice.SERVER ? 0 : post.stream();
      queue
          .sign(bodies.of(post.id(), post.size()), Long.toHexString(stream))
          .thenAccept(signature -> ready.add(new Letter(sealsAt, post, signature)));
    }

    private void open(Post post) {
      long period = habits.batchNanos;
      long at =
          post.at() + 1 + Math.floorMod(dice.below(period, number, 0) - post.at() - 1, period);
      double unseen = habits.othersPerSecond * (at - period - sealsAt) / 1e9;
      if (fleet.mode == SignMode.SPLICED && dice.chance(-Math.expm1(-unseen), post.id(), 1)) {
        fill(1);
        queue.process();
      }
      sealsAt = at;
      open = true;
      agenda.at(at, this::seal);
    }

    private void seal() {
      if (fleet.mode != SignMode.SIMPLE) {
        fill((int) Math.min(MAX_FILLER, habits.othersPerSecond * habits.batchNanos / 1e9));
      }
      while (queue.process()) {}
      open = false;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Nobody reads filler.
    private void fill(int messages) {
      for (int i = 0; i < messages; i++) {
        queue.sign(filler.of(i, 0));
      }
    }
  }
}
