package org.splicesig.replay.capacity;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.splicesig.replay.result.Latency;
import org.splicesig.replay.result.Stage;
import org.splicesig.replay.run.Embedded;
import org.splicesig.replay.run.Endpoints;
import org.splicesig.replay.run.Fleet;
import org.splicesig.replay.run.Letter;
import org.splicesig.replay.run.Links;
import org.splicesig.replay.run.Meter;
import org.splicesig.replay.run.RealTime;
import org.splicesig.replay.run.Recording;
import org.splicesig.replay.run.Series;
import org.splicesig.replay.run.Setup;
import org.splicesig.replay.run.VirtualSigning;
import org.splicesig.replay.run.VirtualVerifying;
import org.splicesig.replay.traffic.Dice;
import org.splicesig.replay.traffic.Post;
import org.splicesig.replay.traffic.Source;

/**
 * Runs one queue of one server, with no other queue running. In real time, all of its input is
 * generated before the clock starts.
 */
public record Trial(Setup setup, Stage stage, int server, Meter.Rules rules, Meter meter) {

  public static Trial of(Setup setup, Stage stage, int server, int servers, Meter.Rules rules) {
    return new Trial(setup, stage, server, rules, new Meter(rules, servers, String::valueOf));
  }

  public void sign(Source<Post> posts, Fleet fleet) {
    if (!setup.isRealTime()) {
      Source<Letter> letters = new VirtualSigning(posts, fleet, 1, setup.costs(), meter);
      while (letters.next() != null) {}
      return;
    }
    List<Post> ready = new ArrayList<>();
    for (Post post; (post = posts.next()) != null; ) {
      ready.add(post);
    }
    try (Endpoints alone = new Embedded(fleet, IntStream.of(server), IntStream.empty())) {
      System.gc(); // Collect the garbage from making the input before the timing starts.
      RealTime.sign(Source.of(ready), alone, setup.stream(), meter, letter -> {});
    }
  }

  public void verify(Source<Letter> letters, Fleet fleet, Links.Faults faults, Dice dice) {
    if (!setup.isRealTime()) {
      new VirtualVerifying(fleet, 1, setup.costs(), meter)
          .run(new Links(letters, faults, dice, meter));
      return;
    }
    try (Recording recording = new Recording();
        Endpoints alone = new Embedded(fleet, IntStream.empty(), IntStream.of(server))) {
      recording.addAll(letters);
      System.gc();
      RealTime.verify(new Links(recording.play(), faults, dice, meter), alone, meter);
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

  /** Returns seals or checks per message, which varies less by sample than their rate does. */
  double keyOperationsPerMessage() {
    return stage == Stage.SIGNING
        ? ratio(meter.seals, meter.signatures)
        : ratio(meter.checks, meter.deliveries);
  }

  private double ratio(Series operations, Series messages) {
    double all = messages.perSecondSince(rules.warmUp());
    return all == 0 ? 0 : operations.perSecondSince(rules.warmUp()) / all;
  }

  public double signatureBytes() {
    return stage == Stage.SIGNING ? meter.meanSignatureBytes() : meter.meanReceivedBytes();
  }
}
