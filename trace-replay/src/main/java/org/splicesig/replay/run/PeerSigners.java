package org.splicesig.replay.run;

import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import org.splicesig.MessageList;
import org.splicesig.SignMode;
import org.splicesig.SignQueue;
import org.splicesig.replay.result.StreamChoice;
import org.splicesig.replay.traffic.Post;
import org.splicesig.replay.traffic.Source;
import org.splicesig.replay.traffic.StatelessRandom;

/**
 * Signs the messages for one server as its busy peers would, without timing them or playing their
 * other traffic. Filler messages replace that traffic: some join each batch, and one filler batch
 * represents all the batches that the server misses between two that it receives. Without that
 * batch, the server would receive consecutive heads, which would overstate the gain from splicing.
 */
public final class PeerSigners implements Source<SignedPost> {
  /** The most filler messages in a batch. These lengthen the paths; more would slow the replay. */
  private static final int MAX_FILLER = 16;

  /**
   * How each peer signs.
   *
   * @param batchNanos the time between its batches
   * @param othersPerSecond the messages that it signs for others
   */
  public record SigningRates(long batchNanos, double othersPerSecond) {}

  private final Source<Post> posts;
  private final Fleet fleet;
  private final SigningRates signingRates;
  private final ReplayBodies bodies;
  private final MessageList filler = new ReplayBodies(false).list(0, 0, MAX_FILLER);
  private final StatelessRandom rng;
  private final ReplayScheduler scheduler = new ReplayScheduler();
  private final Int2ObjectMap<Peer> peers = new Int2ObjectOpenHashMap<>();
  private final Queue<SignedPost> ready = new ArrayDeque<>();
  private @Nullable Post upcoming;

  /** Every post must have the server under test as its only destination. */
  public PeerSigners(
      Source<Post> posts,
      Fleet fleet,
      SigningRates signingRates,
      boolean realBodies,
      StatelessRandom rng) {
    this.posts = posts;
    this.fleet = fleet;
    this.signingRates = signingRates;
    this.rng = rng.named("peers");
    bodies = new ReplayBodies(realBodies);
    upcoming = posts.next();
  }

  @Override
  public @Nullable SignedPost next() {
    while (ready.isEmpty()) {
      if (upcoming != null && upcoming.at() < scheduler.nextAt()) {
        peers.computeIfAbsent(upcoming.home(), Peer::new).add(upcoming);
        upcoming = posts.next();
      } else if (scheduler.nextAt() != Post.NEVER) {
        scheduler.runNext();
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
    private final List<Post> batch = new ArrayList<>();

    Peer(int number) {
      this.number = number;
      queue =
          fleet
              .signQueue(number, fleet.servers, key -> key)
              .sealsPerSecond(Double.POSITIVE_INFINITY)
              .capacity(Integer.MAX_VALUE, Long.MAX_VALUE)
              .linger(Duration.ZERO)
              .timeSource(scheduler)
              .stepped()
              .build();
    }

    void add(Post post) {
      if (batch.isEmpty()) {
        open(post);
      }
      batch.add(post);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A local key does not fail.
    private void sign(Outgoing outgoing) {
      Post post = outgoing.post();
      long stream = fleet.setup.stream() == StreamChoice.SERVER ? 0 : post.stream();
      outgoing
          .sign(queue, bodies, Long.toHexString(stream))
          .thenAccept(proof -> ready.add(new SignedPost(sealsAt, post, proof, outgoing.list())));
    }

    private void open(Post post) {
      long period = signingRates.batchNanos;
      long at = post.at() + 1 + Math.floorMod(rng.below(period, number, 0) - post.at() - 1, period);
      double unseen = signingRates.othersPerSecond * (at - period - sealsAt) / 1e9;
      if (fleet.setup.mode() == SignMode.SPLICED
          && rng.chance(-Math.expm1(-unseen), post.id(), 1)) {
        fill(1);
        queue.process();
      }
      sealsAt = at;
      scheduler.at(at, this::seal);
    }

    private void seal() {
      if (fleet.setup.bundles()) {
        sign(Outgoing.listing(batch, sealsAt));
      } else {
        batch.forEach(post -> sign(new Outgoing(post, null)));
      }
      if (fleet.setup.mode() != SignMode.SIMPLE) {
        fill(
            (int)
                Math.min(MAX_FILLER, signingRates.othersPerSecond * signingRates.batchNanos / 1e9));
      }
      while (queue.process()) {}
      batch.clear();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Nobody reads filler.
    private void fill(int messages) {
      if (messages > 0) {
        queue.signBundle(filler.subList(0, messages));
      }
    }
  }
}
