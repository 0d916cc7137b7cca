package org.splicesig.replay.run;

import org.jspecify.annotations.Nullable;
import org.splicesig.replay.result.Stage;
import org.splicesig.replay.traffic.Post;
import org.splicesig.replay.traffic.Source;
import org.splicesig.verify.VerifyQueue;

/**
 * Steps each server's verifying queue on its own simulated core. As in the real queue, new arrivals
 * are handled before checks.
 */
public final class VirtualVerifying {
  private final Fleet fleet;
  private final int queues;
  private final QueueCosts costs;
  private final Meter meter;
  private final ReplayScheduler scheduler = new ReplayScheduler();
  private final VerifySubmitter incoming;
  private final @Nullable Server[] servers;

  // For the current step: its core's time before any check, and the fleet's check count then.
  private long workAt;
  private long checksBefore;

  /** {@code queues} is the number of servers that will verify, which sizes their caches. */
  public VirtualVerifying(Fleet fleet, int queues, Meter meter) {
    this.fleet = fleet;
    this.queues = queues;
    costs = fleet.setup.costs();
    this.meter = meter;
    servers = new Server[fleet.servers];
    incoming =
        new VerifySubmitter(
            new ReplayBodies(false),
            fleet.isEager(),
            meter,
            () -> coreTime() + (long) costs.roundTrip(),
            to -> server(to).wake());
  }

  private long coreTime() {
    return workAt + (long) (costs.check() * (fleet.checks.get() - checksBefore));
  }

  /**
   * Runs until every message has its verdict, or the meter stops the run. A queue works whether or
   * not a reader waits for it, so only deferred messages are left for the end.
   */
  public void run(Source<Arrival> arrivals) {
    Arrival upcoming = arrivals.next();
    while (!meter.isStopped() && (upcoming != null || hasEvents())) {
      long arrivesAt = upcoming == null ? Post.NEVER : upcoming.at();
      long loginAt = incoming.nextLoginAt();
      if (upcoming != null && arrivesAt <= loginAt && arrivesAt <= scheduler.nextAt()) {
        scheduler.advanceTo(arrivesAt);
        server(upcoming.to()).take(upcoming);
        upcoming = arrivals.next();
      } else if (loginAt <= scheduler.nextAt()) {
        scheduler.advanceTo(loginAt);
        incoming.logIn(loginAt);
      } else {
        scheduler.runNext();
      }
    }
    if (!meter.isStopped()) {
      scheduler.advanceTo(meter.length());
      for (Server server : servers) {
        if (server != null) {
          server.finish();
        }
      }
    }
  }

  private boolean hasEvents() {
    return Math.min(incoming.nextLoginAt(), scheduler.nextAt()) != Post.NEVER;
  }

  private Server server(int number) {
    Server server = servers[number];
    if (server == null) {
      server = new Server(number);
      servers[number] = server;
    }
    return server;
  }

  private final class Server {
    private final int number;
    private final VerifyQueue queue =
        fleet.verifyQueue(queues).timeSource(scheduler).stepped().build();
    private long freeAt;
    private boolean awake;

    Server(int number) {
      this.number = number;
    }

    private void begin(long cost) {
      workAt = Math.max(freeAt, scheduler.nanoTime()) + cost;
      checksBefore = fleet.checks.get();
    }

    private void end() {
      meter.busyNanos += coreTime() - Math.max(freeAt, scheduler.nanoTime());
      freeAt = coreTime();
      meter.checks.count(workAt, fleet.checks.get() - checksBefore);
      incoming.collect();
    }

    void take(Arrival arrival) {
      int pathBytes = Math.max(0, arrival.signature().length - fleet.bareSignatureBytes());
      long messages = arrival.messages() * (long) fleet.setup.weight();
      begin(costs.verifying(messages, arrival.size(), incoming.bringsNewHead(arrival), pathBytes));
      incoming.submit(arrival, fleet.signer(arrival.from()), queue);
      end();
      meter.waited(Stage.VERIFYING, number, arrival.at(), freeAt);
      wake();
    }

    void wake() {
      if (!awake) {
        awake = true;
        scheduler.at(Math.max(freeAt, scheduler.nanoTime()), this::step);
      }
    }

    private void step() {
      awake = false;
      if (freeAt > scheduler.nanoTime() || process()) {
        wake();
      }
    }

    private boolean process() {
      begin(0);
      boolean worked = queue.process();
      end();
      return worked;
    }

    /** Verifies messages that no reader forced. They count in the checks, but not in latency. */
    void finish() {
      meter.left(queue.stats());
      queue.forceAll();
      while (process()) {}
    }
  }
}
