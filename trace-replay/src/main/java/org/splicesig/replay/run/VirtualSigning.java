package org.splicesig.replay.run;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.splicesig.SignQueue;
import org.splicesig.keys.Sealer;
import org.splicesig.replay.traffic.Post;
import org.splicesig.replay.traffic.Source;

/** Steps each server's signing queue on a simulated core of its own. */
public final class VirtualSigning implements Source<Letter> {
  private final Source<Post> posts;
  private final Fleet fleet;
  private final int queues;
  private final Costs costs;
  private final Meter meter;
  private final Agenda agenda = new Agenda();
  private final Outgoing outgoing;
  private final @Nullable Server[] servers;
  private final Queue<Letter> ready = new ArrayDeque<>();
  private @Nullable Post upcoming;

  /** {@code queues} is the number of servers that will sign, which sizes their caches. */
  public VirtualSigning(Source<Post> posts, Fleet fleet, int queues, Costs costs, Meter meter) {
    this.queues = queues;
    this.posts = posts;
    this.fleet = fleet;
    this.costs = costs;
    this.meter = meter;
    outgoing = new Outgoing(fleet.stream, new Bodies(false), meter, agenda::nanoTime);
    servers = new Server[fleet.servers];
    upcoming = posts.next();
  }

  @Override
  public @Nullable Letter next() {
    while (ready.isEmpty() && !meter.isStopped()) {
      if (upcoming != null && upcoming.at() <= agenda.nextAt()) {
        agenda.advanceTo(upcoming.at());
        submit(upcoming);
        upcoming = posts.next();
      } else if (agenda.nextAt() != Post.NEVER) {
        agenda.runNext();
      } else {
        break;
      }
    }
    return ready.poll();
  }

  private void submit(Post post) {
    Server server = servers[post.home()];
    if (server == null) {
      server = new Server(post.home());
      servers[post.home()] = server;
    }
    outgoing.submit(post, server.queue);
    server.wakeAt(post.at());
  }

  private final class Server {
    final SignQueue queue;
    private long freeAt;
    private long wakeAt = Post.NEVER;

    Server(int number) {
      queue =
          fleet
              .signQueue(number, queues, key -> Sealer.of(key.publicKey(), data -> seal(key, data)))
              .timeSource(agenda)
              .stepped()
              .build();
    }

    private CompletionStage<byte[]> seal(Sealer key, byte[] data) {
      if (!fleet.terms.isRemote()) {
        freeAt += (long) (costs.signBatch() + costs.seal());
        return key.seal(data);
      }
      freeAt += (long) costs.signBatch();
      CompletableFuture<Boolean> back = new CompletableFuture<>();
      agenda.at(
          freeAt + fleet.terms.latencyNanos(),
          () -> {
            // A queue checks each seal that comes from outside.
            freeAt = Math.max(freeAt, agenda.nanoTime()) + (long) costs.check();
            back.complete(true);
            wakeAt(freeAt);
          });
      return back.thenCompose(unused -> key.seal(data));
    }

    void wakeAt(long nanos) {
      long at = Math.max(nanos, freeAt);
      if (at < wakeAt) {
        wakeAt = at;
        agenda.at(at, this::step);
      }
    }

    private void step() {
      long now = agenda.nanoTime();
      if (now != wakeAt) {
        return; // An earlier wake-up took this one's place.
      }
      wakeAt = Post.NEVER;
      if (now >= freeAt) {
        freeAt = now;
        queue.process();
        List<Letter> signed = new ArrayList<>();
        outgoing.collect(signed::add);
        if (!signed.isEmpty()) {
          signed.forEach(letter -> freeAt += costs.signing(letter.post().size()));
          agenda.at(freeAt, () -> release(signed));
        }
      }
      queue.nextStepIn().ifPresent(delay -> wakeAt(now + delay.toNanos()));
    }

    private void release(List<Letter> signed) {
      for (Letter early : signed) {
        Letter letter = new Letter(agenda.nanoTime(), early.post(), early.signature());
        outgoing.count(letter);
        ready.add(letter);
      }
    }
  }
}
