package org.splicesig.replay.capacity;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.splicesig.replay.result.Latency;
import org.splicesig.replay.result.Stage;
import org.splicesig.replay.run.EmbeddedEndpoints;
import org.splicesig.replay.run.Endpoints;
import org.splicesig.replay.run.Fleet;
import org.splicesig.replay.run.Links;
import org.splicesig.replay.run.Meter;
import org.splicesig.replay.run.ModeSetup;
import org.splicesig.replay.run.RealTime;
import org.splicesig.replay.run.SignedPost;
import org.splicesig.replay.run.SignedPostFile;
import org.splicesig.replay.run.VirtualSigning;
import org.splicesig.replay.run.VirtualVerifying;
import org.splicesig.replay.traffic.Post;
import org.splicesig.replay.traffic.Source;
import org.splicesig.replay.traffic.StatelessRandom;

/**
 * Runs one queue of one server, with no other queue running. In real time, all of its input is
 * generated before the clock starts.
 */
public record QueueTrial(ModeSetup setup, Stage stage, int server, Meter.Rules rules, Meter meter) {

  public static QueueTrial of(
      ModeSetup setup, Stage stage, int server, int servers, Meter.Rules rules) {
    return new QueueTrial(setup, stage, server, rules, new Meter(rules, servers, String::valueOf));
  }

  public void sign(Source<Post> posts, Fleet fleet) {
    if (!setup.isRealTime()) {
      new VirtualSigning(posts, fleet, 1, meter).forEach(signedPost -> {});
      return;
    }
    List<Post> ready = new ArrayList<>();
    posts.forEach(ready::add);
    try (Endpoints alone = new EmbeddedEndpoints(fleet, IntStream.of(server), IntStream.empty())) {
      System.gc(); // Collect the garbage from making the input before the timing starts.
      RealTime.sign(
          Source.of(ready), alone, setup.stream(), setup.listNanos(), meter, signedPost -> {});
    }
  }

  public void verify(
      Source<SignedPost> signedPosts, Fleet fleet, Links.Faults faults, StatelessRandom rng) {
    if (!setup.isRealTime()) {
      new VirtualVerifying(fleet, 1, meter).run(new Links(signedPosts, faults, rng, meter));
      return;
    }
    try (SignedPostFile recording = new SignedPostFile();
        Endpoints alone = new EmbeddedEndpoints(fleet, IntStream.empty(), IntStream.of(server))) {
      signedPosts.forEach(recording::add);
      System.gc();
      RealTime.verify(new Links(recording.play(), faults, rng, meter), alone, meter);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Latency latency() {
    return (stage == Stage.SIGNING ? meter.signWaits : meter.verifyWaits).latency();
  }

  public boolean overloaded() {
    return meter.isOverloaded();
  }

  /** Returns the seals or the checks made, for each second in which messages came. */
  double keyOperationsPerSecond() {
    return (stage == Stage.SIGNING ? meter.seals : meter.checks).total() * 1e9 / rules.length();
  }

  double signatureBytes() {
    return stage == Stage.SIGNING ? meter.meanSignatureBytes() : meter.meanReceivedBytes();
  }
}
