package org.splicesig.threshold.party;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.splicesig.threshold.protocol.Frame;
import org.splicesig.threshold.protocol.ProtocolAbortException;
import org.splicesig.threshold.protocol.ProtocolRun;

/** Passes frames between runs in this process. */
public final class InMemoryRuns {
  private InMemoryRuns() {}

  /** Takes the runs of parties 1 to n, in order, and returns their results. */
  public static <R> List<R> play(List<? extends ProtocolRun<R>> runs) {
    try {
      Queue<Frame> frames = new ArrayDeque<>();
      for (ProtocolRun<R> run : runs) {
        frames.addAll(run.start());
      }
      for (Frame frame; (frame = frames.poll()) != null; ) {
        frames.addAll(runs.get(frame.to() - 1).receive(frame));
      }
    } catch (ProtocolAbortException e) {
      throw new IllegalStateException("honest parties disagreed", e);
    }
    return runs.stream().map(run -> run.result().orElseThrow()).toList();
  }
}
