package org.splicesig.replay.run;

import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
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
public final class VirtualSigning implements Source<SignedPost> {
  private final Source<Outgoing> source;
  private final Fleet fleet;
  private final int queues;
  private final QueueCosts costs;
  private final Meter meter;
  private final ReplayScheduler scheduler = new ReplayScheduler();
  private final SignSubmitter outgoing;
  private final Int2ObjectMap<Server> servers = new Int2ObjectOpenHashMap<>();
  private final Queue<SignedPost> ready = new ArrayDeque<>();
  private @Nullable Outgoing upcoming;

  /** {@code queues} is the number of servers that will sign, which sizes their caches. */
  public VirtualSigning(Source<Post> posts, Fleet fleet, int queues, Meter meter) {
    this.queues = queues;
    source = new OutgoingSource(posts, fleet.setup.stream(), fleet.setup.listNanos(), meter);
    this.fleet = fleet;
    costs = fleet.setup.costs();
    this.meter = meter;
    outgoing = new SignSubmitter(new ReplayBodies(false), meter, scheduler::nanoTime);
    upcoming = source.next();
  }

  @Override
  public @Nullable SignedPost next() {
    while (ready.isEmpty() && !meter.isStopped()) {
      if (upcoming != null && upcoming.post().at() <= scheduler.nextAt()) {
        scheduler.advanceTo(upcoming.post().at());
        submit(upcoming);
        upcoming = source.next();
      } else if (scheduler.nextAt() != Post.NEVER) {
        scheduler.runNext();
      } else {
        break;
      }
    }
    return ready.poll();
  }

  private void submit(Outgoing next) {
    Server server = servers.computeIfAbsent(next.post().home(), Server::new);
    outgoing.submit(next, server.queue);
    server.wakeAt(next.post().at());
  }

  private final class Server {
    final SignQueue queue;
    private long freeAt;
    private long wakeAt = Post.NEVER;

    Server(int number) {
      queue =
          fleet
              .signQueue(number, queues, key -> Sealer.of(key.publicKey(), data -> seal(key, data)))
              .timeSource(scheduler)
              .stepped()
              .build();
    }

    private CompletionStage<byte[]> seal(Sealer key, byte[] data) {
      if (!fleet.setup.sealLimits().isRemote()) {
        work((long) (costs.signBatch() + costs.seal()));
        return key.seal(data);
      }
      work((long) costs.signBatch());
      CompletableFuture<Boolean> back = new CompletableFuture<>();
      scheduler.at(
          freeAt + fleet.setup.sealLimits().latencyNanos(),
          () -> {
            // A queue checks each seal that comes from outside.
            freeAt = Math.max(freeAt, scheduler.nanoTime());
            work((long) costs.check());
            back.complete(true);
            wakeAt(freeAt);
          });
      return back.thenCompose(unused -> key.seal(data));
    }

    private void work(long nanos) {
      freeAt += nanos;
      meter.busyNanos += nanos;
    }

    void wakeAt(long nanos) {
      long at = Math.max(nanos, freeAt);
      if (at < wakeAt) {
        wakeAt = at;
        scheduler.at(at, this::step);
      }
    }

    private void step() {
      long now = scheduler.nanoTime();
      if (now != wakeAt) {
        return; // An earlier wake-up took this one's place.
      }
      wakeAt = Post.NEVER;
      if (now >= freeAt) {
        freeAt = now;
        queue.process();
        List<SignedPost> signed = new ArrayList<>();
        outgoing.collect(signed::add);
        if (!signed.isEmpty()) {
          for (SignedPost one : signed) {
            work(
                costs.signing(
                    PostList.size(one.list()) * (long) fleet.setup.weight(), one.post().size()));
          }
          scheduler.at(freeAt + (long) costs.roundTrip(), () -> release(signed));
        }
      }
      queue.nextStepIn().ifPresent(delay -> wakeAt(now + delay.toNanos()));
    }

    private void release(List<SignedPost> signed) {
      for (SignedPost early : signed) {
        SignedPost signedPost =
            new SignedPost(scheduler.nanoTime(), early.post(), early.signature(), early.list());
        outgoing.count(signedPost);
        ready.add(signedPost);
      }
    }
  }
}
