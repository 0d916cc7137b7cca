package org.splicesig.replay.run;

import java.util.BitSet;
import java.util.function.Consumer;
import org.splicesig.replay.result.Stage;
import org.splicesig.replay.result.StreamChoice;
import org.splicesig.replay.traffic.Post;
import org.splicesig.replay.traffic.Source;

/**
 * Drives one stage by the real clock, open-loop: nothing waits for an earlier answer, and every
 * latency runs from when the message was due, however late this thread was with it.
 */
public final class RealTime {
  private RealTime() {}

  /**
   * Runs until every post is signed, or the meter stops the run. Lists close after {@code
   * listNanos}, unless that is zero.
   */
  public static void sign(
      Source<Post> posts,
      Endpoints servers,
      StreamChoice stream,
      long listNanos,
      Meter meter,
      Consumer<SignedPost> sink) {
    Source<Outgoing> source = new OutgoingSource(posts, stream, listNanos, meter);
    Outgoing next = source.next();
    Pacer pacer = new Pacer();
    SignSubmitter submitter = new SignSubmitter(new ReplayBodies(true), meter, pacer::now);
    Consumer<SignedPost> counted = ((Consumer<SignedPost>) submitter::count).andThen(sink);
    while (!meter.isStopped() && (next != null || meter.signBacklog.total() > 0)) {
      if (pacer.reached(next == null ? Post.NEVER : next.post().at()) && next != null) {
        Post post = next.post();
        late(meter, Stage.SIGNING, post.home(), post.at(), pacer.now());
        submitter.submit(next, servers.signer(post.home()));
        next = source.next();
      }
      submitter.collect(counted);
    }
  }

  /** Runs until every arrival has its verdict, or the meter stops the run. */
  public static void verify(Source<Arrival> arrivals, Endpoints servers, Meter meter) {
    Arrival arrival = arrivals.next();
    Pacer pacer = new Pacer();
    VerifySubmitter incoming =
        new VerifySubmitter(
            new ReplayBodies(true), servers.isEager(), meter, pacer::now, server -> {});
    long checksBefore = servers.checks();
    BitSet receivers = new BitSet();
    while (!meter.isStopped() && (arrival != null || incoming.isAwaited())) {
      long loginAt = incoming.nextLoginAt();
      if (arrival == null || loginAt < arrival.at()) {
        if (pacer.reached(loginAt)) {
          incoming.logIn(loginAt);
        }
      } else if (pacer.reached(arrival.at())) {
        late(meter, Stage.VERIFYING, arrival.to(), arrival.at(), pacer.now());
        receivers.set(arrival.to());
        incoming.submit(arrival, servers.name(arrival.from()), servers.verifier(arrival.to()));
        arrival = arrivals.next();
      }
      incoming.collect();
      meter.checks.count(pacer.now(), servers.checks() - checksBefore - meter.checks.total());
    }
    if (!meter.isStopped()) {
      // Verify the messages that no reader forced. They count in the checks, but not in latency.
      receivers.stream().mapToObj(servers::verifier).distinct().forEach(meter::finish);
      incoming.collect();
      meter.checks.count(Post.NEVER, servers.checks() - checksBefore - meter.checks.total());
    }
  }

  private static void late(Meter meter, Stage stage, int server, long due, long now) {
    meter.lag.add(now - due);
    meter.waited(stage, server, due, now);
  }
}
