package org.splicesig.benchmarks.threshold;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import org.splicesig.threshold.protocol.Frame;
import org.splicesig.threshold.protocol.ProtocolAbortException;
import org.splicesig.threshold.protocol.ProtocolRun;

/**
 * Runs parties 1 to n on this thread, and records each step's time and bytes sent. Step 0 starts a
 * party, and step r receives the frames of round r.
 */
final class ProtocolRunCosts {
  /** Prepares a party's side of the run. */
  interface Starter<R> {
    ProtocolRun<R> prepare(int party) throws ProtocolAbortException;
  }

  /** The approximate size of the coordinator's request: a head, a nonce and the signers. */
  private static final int CALL_BYTES = 256;

  private final int parties;
  private final int rounds;

  // Indexed by step, and then by party number minus one.
  private final double[][] millis;
  private final int[][][] frameBytes;

  private int replyBytes;
  private double assemblyMillis;

  ProtocolRunCosts(int parties, int rounds) {
    this.parties = parties;
    this.rounds = rounds;
    millis = new double[rounds + 1][parties];
    frameBytes = new int[rounds][parties][parties];
  }

  /** Returns the parties' results. Call it once. */
  <R> List<R> play(Starter<R> starter) throws ProtocolAbortException {
    List<ProtocolRun<R>> runs = new ArrayList<>();
    // First-in, first-out order delivers each round before the next, so each call times one step.
    Queue<Frame> queue = new ArrayDeque<>();
    for (int i = 0; i < parties; i++) {
      long start = System.nanoTime();
      runs.add(starter.prepare(i + 1));
      queue.addAll(runs.get(i).start());
      millis[0][i] = millisSince(start);
    }
    while (!queue.isEmpty()) {
      Frame frame = queue.remove();
      frameBytes[frame.round() - 1][frame.from() - 1][frame.to() - 1] = frame.body().size();
      long start = System.nanoTime();
      queue.addAll(runs.get(frame.to() - 1).receive(frame));
      millis[frame.round()][frame.to() - 1] += millisSince(start);
    }
    return runs.stream().map(run -> run.result().orElseThrow()).toList();
  }

  /** Records the size of a party's signature fragment, and the milliseconds to assemble them. */
  void assembled(int fragmentBytes, double cost) {
    replyBytes = fragmentBytes;
    assemblyMillis = cost;
  }

  double totalMillis() {
    return millisPerParty() * parties + assemblyMillis;
  }

  double millisPerParty() {
    return Arrays.stream(millis).flatMapToDouble(Arrays::stream).sum() / parties;
  }

  /** Every party sends the same amount. */
  int bytesPerParty() {
    return Arrays.stream(frameBytes).flatMapToInt(step -> Arrays.stream(step[0])).sum()
        + replyBytes;
  }

  /** Returns the simulated time from the coordinator's call to its result, one core per party. */
  double latencyMillis(SimulatedLinks network) {
    double[] done = new double[parties];
    Arrays.setAll(done, i -> network.millisToDeliver(CALL_BYTES) + millis[0][i]);
    for (int round = 1; round <= rounds; round++) {
      double[] sent = done.clone();
      for (int to = 0; to < parties; to++) {
        for (int from = 0; from < parties; from++) {
          if (from != to) {
            double delay = network.millisToDeliver(frameBytes[round - 1][from][to]);
            done[to] = Math.max(done[to], sent[from] + delay);
          }
        }
        done[to] += millis[round][to];
      }
    }
    double last = Arrays.stream(done).max().orElseThrow();
    return last + network.millisToDeliver(replyBytes) + assemblyMillis;
  }

  static double millisSince(long startNanos) {
    return (System.nanoTime() - startNanos) / 1e6;
  }
}
