package org.splicesig.replay.result;

import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;
import org.splicesig.SignMode;

/**
 * One replay in one mode. Counts are totals for all servers.
 *
 * @param mode the signers' mode
 * @param algorithm the keys' algorithm, such as {@code ed25519}
 * @param seconds the time replayed
 * @param messages messages that users sent
 * @param signatures signatures made: one a message, or one a destination
 * @param seals public-key signatures made
 * @param deliveries genuine messages that reached another server, one for each server reached
 * @param lost deliveries that the links dropped, which {@code deliveries} does not count
 * @param verified deliveries accepted
 * @param forced deliveries that a reader was waiting for: on arrival, or by a later login
 * @param publicKeyChecks seals checked; null with a service, which does not report them
 * @param forged forgeries sent beside the genuine messages
 * @param rejected forgeries rejected. A wrong verdict of either kind ends a replay with an error.
 * @param unanswered messages left unsigned or without a verdict, as when overload cuts a run short
 * @param overload where a server first fell behind, or null if none did
 * @param latency from force to verdict
 * @param signLatency from a message's scheduled time to its signature
 * @param generatorLag how late the replayer submitted, which both latencies include; null in
 *     virtual time
 * @param signatureBytes the mean size of a signature
 * @param batchSizes the number of batches of each size, with sizes rounded up to a power of two
 * @param busiest the load on the busiest server
 * @param timeline the run in up to 120 equal periods
 */
public record Run(
    SignMode mode,
    String algorithm,
    double seconds,
    long messages,
    long signatures,
    long seals,
    long deliveries,
    long lost,
    long verified,
    long forced,
    @Nullable Long publicKeyChecks,
    long forged,
    long rejected,
    long unanswered,
    @Nullable Overload overload,
    Latency latency,
    Latency signLatency,
    @Nullable Latency generatorLag,
    double signatureBytes,
    SortedMap<Integer, Long> batchSizes,
    Busiest busiest,
    List<Period> timeline) {

  /**
   * A message waited for longer than a queue that keeps up would let it.
   *
   * @param stage which queue it waited in
   * @param server that queue's server, whose name may come from the trace
   * @param seconds when, since the start
   * @param cutShort whether the run was stopped, so that its counts cover only part of the trace
   */
  public record Overload(Stage stage, String server, double seconds, boolean cutShort) {}

  /**
   * The server that signed and received the most.
   *
   * @param server its name, which may come from the trace
   * @param signatures signatures that it made
   * @param deliveries messages that it received
   */
  public record Busiest(String server, long signatures, long deliveries) {}

  /**
   * One period of a run, for all servers together.
   *
   * @param seconds its start
   * @param messagesPerSecond messages sent
   * @param sealsPerSecond seals made
   * @param checksPerSecond seals checked; zero with a service
   * @param signBacklog the most messages waiting for a signature
   * @param verifyBacklog the most deliveries waiting for a verdict, deferred ones included
   */
  public record Period(
      double seconds,
      double messagesPerSecond,
      double sealsPerSecond,
      double checksPerSecond,
      long signBacklog,
      long verifyBacklog) {}
}
