package org.splicesig.threshold.net;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import com.google.protobuf.ByteString;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.splicesig.proto.v1.DeliverResponse;
import org.splicesig.threshold.protocol.Frame;

/**
 * Sends and receives one run's frames. One thread does both, and any thread may stop the run.
 *
 * <p>Stop a run with {@link #stop}, never by an interrupt, which could close a file while a ban is
 * being written.
 */
public final class RunMailbox implements AutoCloseable {
  /** Frames accepted from each peer: four rounds, a notice, and one conflicting duplicate. */
  private static final int MOST_FRAMES = 6;

  private final ByteString run;
  private final FrameRouter router;
  private final long deadline;

  @GuardedBy("this")
  private final Map<Integer, Integer> heard = new TreeMap<>();

  @GuardedBy("this")
  private final Deque<Frame> frames = new ArrayDeque<>();

  @GuardedBy("this")
  private @Nullable String stopped;

  RunMailbox(ByteString run, List<Integer> peers, FrameRouter router, long deadline) {
    this.run = run;
    this.router = router;
    this.deadline = deadline;
    for (int peer : peers) {
      heard.put(peer, 0);
    }
  }

  synchronized void put(Frame frame) {
    Integer count = heard.get(frame.from());
    if (count != null && count < MOST_FRAMES) {
      heard.put(frame.from(), count + 1);
      frames.add(frame);
      notifyAll();
    }
  }

  /** Queues a locally made notice from a peer ahead of all frames, ignoring the peer's limit. */
  synchronized void cutOff(Frame notice) {
    if (heard.containsKey(notice.from())) {
      frames.addFirst(notice);
      notifyAll();
    }
  }

  /** Makes {@link #take} throw once the queued frames have been taken. */
  public synchronized void stop(String why) {
    if (stopped == null) {
      stopped = why;
      notifyAll();
    }
  }

  /** Waits for a frame, until the run's deadline. */
  public synchronized Frame take() throws RunStalledException, InterruptedException {
    while (frames.isEmpty()) {
      long left = deadline - System.nanoTime();
      if (stopped != null || left <= 0) {
        throw new RunStalledException(
            stopped != null
                ? stopped
                : "no message came in time from " + router.directory.names(laggards()));
      }
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
    return frames.remove();
  }

  public String name(int party) {
    return router.directory.name(party);
  }

  /** Returns the peers that have sent the fewest frames. */
  public synchronized List<Integer> laggards() {
    int least = Collections.min(heard.values());
    return heard.entrySet().stream()
        .filter(count -> count.getValue() == least)
        .map(Map.Entry::getKey)
        .toList();
  }

  /** Sends frames, and calls {@link #stop} if one fails. The future waits for every call. */
  public CompletableFuture<Void> send(List<Frame> out) {
    return CompletableFuture.allOf(
        out.stream().map(this::send).toArray(CompletableFuture<?>[]::new));
  }

  private CompletableFuture<?> send(Frame frame) {
    return router
        .send(frame, deadline - System.nanoTime())
        .exceptionally(
            failure -> {
              stop(
                  "cannot reach %s: %s"
                      .formatted(
                          router.directory.name(frame.to()), ThresholdRpc.describe(failure)));
              return DeliverResponse.getDefaultInstance();
            });
  }

  @Override
  public void close() {
    router.remove(run, this);
  }
}
