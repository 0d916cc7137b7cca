package org.splicesig.replay.result;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.splicesig.SignMode;

/**
 * The highest loads that meet a latency target, when each server has one core to sign and one to
 * verify. A rate is in messages a second sent by all users, unless it is called a server's.
 *
 * @param basis the search's inputs and assumptions
 * @param p99 the target in milliseconds, which signing and verifying must each meet
 * @param window the part of the trace that was copied to raise the load
 * @param modes one for each mode
 */
public record Capacity(Basis basis, double p99, Window window, List<Mode> modes) {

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
   * @param sizing what a target rate needs; null if none was given, or if the peak rate is zero
   */
  public record Mode(
      SignMode mode, String algorithm, Curve signing, Curve verifying, @Nullable Sizing sizing) {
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
   * What the busiest server needs.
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
      double checksPerSecond) {}
}
