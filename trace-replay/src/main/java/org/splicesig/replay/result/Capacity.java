package org.splicesig.replay.result;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.splicesig.SignMode;

/**
 * What a target rate needs within a latency target, and the highest loads that meet it with one
 * core to sign and one to verify. A rate is in messages a second sent by all users, unless it is
 * called a server's.
 *
 * @param basis the search's inputs and assumptions
 * @param p99 the target in milliseconds, which signing and verifying must each meet
 * @param window the part of the trace that was copied to raise the load
 * @param target what was sized for
 * @param modes one for each mode
 * @param plain plain signatures, made without this library; null if the key can seal only heads
 * @param oneCallEach the fleet's month if the key signed each message once, whatever its cap
 * @param oneCallEachAtPeak the same at the target rate throughout
 */
public record Capacity(
    Basis basis,
    double p99,
    Window window,
    Target target,
    List<Mode> modes,
    @Nullable Choice plain,
    Month oneCallEach,
    Month oneCallEachAtPeak) {
  /** Returns plain signatures and then each mode, the simplest first. */
  public List<Choice> choices() {
    return Stream.concat(Stream.ofNullable(plain), modes.stream().map(Mode::choice)).toList();
  }

  /** Returns the cheapest choice that meets the target, or null if none does. */
  public @Nullable Choice advised() {
    return target.anyChoice ? cheapestOfAll() : cheapestMode();
  }

  /** As {@link #advised}, but may return plain signatures even if modes were named. */
  public @Nullable Choice cheapestOfAll() {
    return ChoiceRule.cheapest(choices(), target);
  }

  /** As {@link #advised}, but never returns plain signatures. */
  public @Nullable Choice cheapestMode() {
    return ChoiceRule.cheapest(modes.stream().map(Mode::choice).toList(), target);
  }

  /**
   * The load, the deployment and the prices.
   *
   * @param rate the load to carry at the peak
   * @param scale that rate over the trace's own peak, which is its busiest second
   * @param meanRate the trace's mean rate at that scale
   * @param service whether the queues are in the service, and not embedded
   * @param bundles whether each destination gets bundles, and not single signatures
   * @param metered whether seals are worth saving: the key is remote, capped or priced
   * @param anyChoice whether plain signatures may be advised, as they may unless modes were named
   * @param sealCap the most seals a second that each server's key allows; may be infinite
   * @param sealPrice the price of one seal, or null
   * @param storagePrice the price of keeping 10^9 bytes for a month, or null
   */
  public record Target(
      double rate,
      double scale,
      double meanRate,
      boolean service,
      boolean bundles,
      boolean metered,
      boolean anyChoice,
      double sealCap,
      @Nullable Double sealPrice,
      @Nullable Double storagePrice) {}

  /**
   * One way to sign, and what the target needs with it.
   *
   * @param mode the signers' mode, or null for plain signatures
   * @param sizing null if it cannot meet the target
   * @param lowestCap the lowest cap on the key's seals a second that meets the target; null if none
   *     does, or if no cap was searched for
   */
  public record Choice(
      @Nullable SignMode mode, @Nullable Sizing sizing, @Nullable Double lowestCap) {}

  /**
   * The trace's busiest stretch.
   *
   * @param startSeconds its start, counted from the start of the trace
   * @param seconds its length
   * @param messages the messages in it
   */
  public record Window(double startSeconds, double seconds, long messages) {
    /** Returns its messages a second. */
    public double rate() {
      return messages / seconds;
    }
  }

  /**
   * One mode's limits.
   *
   * @param mode the signers' mode
   * @param algorithm the keys' algorithm
   * @param signing the busiest signer's latency against load
   * @param verifying the busiest verifier's latency against load
   * @param choice what the target needs in this mode
   */
  public record Mode(
      SignMode mode, String algorithm, Curve signing, Curve verifying, Choice choice) {
    /** Returns what the target needs, or null if this mode cannot meet it. */
    public @Nullable Sizing sizing() {
      return choice.sizing;
    }

    /** Returns the highest rate at which both queues meet the target, or zero. */
    public double peakRate() {
      return Math.min(signing.peakRate, verifying.peakRate);
    }

    /** Returns the queue that sets the peak rate. */
    public Stage bottleneck() {
      return signing.peakRate <= verifying.peakRate ? Stage.SIGNING : Stage.VERIFYING;
    }
  }

  /**
   * One queue's latency against load.
   *
   * @param peakRate the highest rate that met the target, or zero if none did
   * @param peakServerRate the messages a second that this queue then took
   * @param points the loads tried, in ascending order
   */
  public record Curve(double peakRate, double peakServerRate, List<Point> points) {}

  /**
   * One queue at one load.
   *
   * @param rate the load
   * @param serverRate the messages a second that reached this queue
   * @param latency to a signature, or from force to verdict
   * @param overloaded whether the queue fell behind, which makes the latency a lower bound
   * @param keyOperationsPerSecond its seals, or its checks
   * @param signatureBytes the mean size of a signature
   */
  public record Point(
      double rate,
      double serverRate,
      Latency latency,
      boolean overloaded,
      double keyOperationsPerSecond,
      double signatureBytes) {}

  /**
   * What the busiest server needs, and the whole fleet.
   *
   * @param targetRate the load to carry
   * @param headroom the share of each core's peak rate that is left spare, from 0 to below 1
   * @param server the busiest server's name, which may come from the trace
   * @param signedPerSecond signatures that it makes
   * @param verifiedPerSecond messages that it verifies
   * @param signingCores signing queues, of one core each
   * @param verifyingCores verifying queues, of one core each
   * @param replicas machines that hold those cores, with none spare
   * @param coresPerReplica the cores of each machine
   * @param backlogBytes the most memory that deferred messages hold, without their bodies
   * @param bytesOutPerSecond bodies and signatures sent to peers
   * @param bytesInPerSecond bodies and signatures received from peers
   * @param signatureBytesPerDay signatures made and received in a day at this load
   * @param sealsPerSecond public-key signatures, as an HSM or KMS would count them
   * @param checksPerSecond public-key checks
   * @param signatureBytes the mean bytes of proof that it makes for a message
   * @param signP99Ms its 99th percentile of latency to sign, in milliseconds
   * @param verifyP99Ms the same from force to verdict
   * @param signingBusy the share of the time that each signing core works
   * @param verifyingBusy the same for each verifying core
   * @param settings how each of its signing queues is set
   * @param month its use in a month that rises and falls as the trace does
   * @param fleet the totals for all servers
   */
  public record Sizing(
      double targetRate,
      double headroom,
      String server,
      double signedPerSecond,
      double verifiedPerSecond,
      long signingCores,
      long verifyingCores,
      long replicas,
      int coresPerReplica,
      long backlogBytes,
      double bytesOutPerSecond,
      double bytesInPerSecond,
      double signatureBytesPerDay,
      double sealsPerSecond,
      double checksPerSecond,
      double signatureBytes,
      double signP99Ms,
      double verifyP99Ms,
      double signingBusy,
      double verifyingBusy,
      Settings settings,
      Month month,
      Totals fleet) {}

  /**
   * One signing queue's settings.
   *
   * @param sealsPerSecond its share of the key's cap; may be infinite
   * @param sealsInFlight the seals that it may await at once
   * @param lingerMs how long a batch waits for more, in milliseconds
   * @param listMs how long its caller gathers lists; zero for single signatures
   */
  public record Settings(
      double sealsPerSecond, int sealsInFlight, double lingerMs, double listMs) {}

  /**
   * What all the servers need together.
   *
   * @param servers how many there are
   * @param cores their cores, to sign and to verify
   * @param replicas the machines that hold those cores
   * @param sealsPerSecond public-key signatures at the target rate
   * @param bytesOutPerSecond bodies and signatures sent at that rate
   * @param month their use in a month that rises and falls as the trace does
   * @param monthAtPeak their use in a month at the target rate throughout
   */
  public record Totals(
      int servers,
      long cores,
      long replicas,
      double sealsPerSecond,
      double bytesOutPerSecond,
      Month month,
      Month monthAtPeak) {}

  /**
   * The use in 30 days. Costs are in the currency of the prices.
   *
   * @param seals operations of the private keys
   * @param storedBytes signatures made and received
   * @param sealCost the seals' cost, or null without their price
   * @param storageCost the cost of keeping those bytes for a month, or null without its price
   */
  public record Month(
      double seals, double storedBytes, @Nullable Double sealCost, @Nullable Double storageCost) {
    /** Returns the sum of the costs that have a price, or null if neither has. */
    public @Nullable Double cost() {
      if (sealCost == null || storageCost == null) {
        return sealCost == null ? storageCost : sealCost;
      }
      return sealCost + storageCost;
    }
  }
}
