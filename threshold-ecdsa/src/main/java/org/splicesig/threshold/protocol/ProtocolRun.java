package org.splicesig.threshold.protocol;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One party's state machine for one run of a protocol. It takes each round's step once, when every
 * peer's frame for the previous round has arrived, and does nothing more after any failure.
 *
 * <p>Thread-safe, so that a timeout can abandon the run only between steps. Erasing secrets during
 * a step would fail a secret check and ban an honest peer, or send values without their masks.
 *
 * @param <R> the result
 */
public abstract class ProtocolRun<R> {
  final byte[] id;
  final int self;
  final List<Integer> peers;

  @GuardedBy("this")
  private final List<SortedMap<Integer, ByteString>> received = new ArrayList<>();

  @GuardedBy("this")
  private int round;

  @GuardedBy("this")
  private boolean over;

  @GuardedBy("this")
  private @Nullable R result;

  ProtocolRun(byte[] id, int self, List<Integer> peers, int rounds) {
    this.id = id;
    this.self = self;
    this.peers = peers;
    for (int i = 0; i < rounds; i++) {
      received.add(new TreeMap<>());
    }
  }

  /** Returns what to send each peer in a round, given what they sent in the one before. */
  abstract Map<Integer, byte[]> send(int round, SortedMap<Integer, byte[]> previous)
      throws ProtocolAbortException;

  abstract R finish(SortedMap<Integer, byte[]> last) throws ProtocolAbortException;

  /** Throws if the run must stop. Called before and after each step. */
  void proceed() throws ProtocolAbortException {}

  /** Wipes or drops the run's secrets. */
  abstract void erase();

  public final ByteString id() {
    return ByteString.copyFrom(id);
  }

  /** Returns the first frames. Call it once, before {@link #receive}. */
  public final synchronized List<Frame> start() throws ProtocolAbortException {
    if (round != 0 || over) {
      throw new IllegalStateException("a run starts once");
    }
    try {
      return step(new TreeMap<>());
    } catch (Throwable failure) {
      end();
      throw failure;
    }
  }

  /**
   * Takes a frame from an authenticated sender, and returns the frames to send next. It ignores a
   * frame for another run or party, an exact repeat, and any frame after the run has ended.
   *
   * @throws ProtocolAbortException if the run fails; call {@link #abandon} to get the notices for
   *     the peers
   */
  public final synchronized List<Frame> receive(Frame frame) throws ProtocolAbortException {
    if (round == 0 && !over) {
      throw new IllegalStateException("the run has not started");
    }
    if (over || frame.to() != self || !peers.contains(frame.from()) || !frame.run().equals(id())) {
      return List.of();
    }
    try {
      return take(frame);
    } catch (Throwable failure) {
      end();
      throw failure;
    }
  }

  @GuardedBy("this")
  private List<Frame> take(Frame frame) throws ProtocolAbortException {
    proceed();
    Check.NOTICE.require(frame.round() != Frame.NOTICE, frame.from());
    Check.MALFORMED.require(
        frame.round() > 0
            && frame.round() <= received.size()
            && frame.body().size() <= Frame.MAX_BODY_BYTES,
        frame.from());
    ByteString earlier = received.get(frame.round() - 1).putIfAbsent(frame.from(), frame.body());
    Check.TWO_FRAMES.require(earlier == null || earlier.equals(frame.body()), frame.from());
    List<Frame> due = new ArrayList<>();
    while (result == null && received.get(round - 1).size() == peers.size()) {
      SortedMap<Integer, byte[]> bodies = new TreeMap<>();
      received.get(round - 1).forEach((peer, body) -> bodies.put(peer, body.toByteArray()));
      due.addAll(step(bodies));
    }
    return due;
  }

  @GuardedBy("this")
  private List<Frame> step(SortedMap<Integer, byte[]> previous) throws ProtocolAbortException {
    proceed();
    if (round == received.size()) {
      R finished = finish(previous);
      proceed();
      result = finished;
      end();
      return List.of();
    }
    round++;
    Map<Integer, byte[]> bodies = send(round, previous);
    proceed();
    List<Frame> frames = new ArrayList<>();
    for (Map.Entry<Integer, byte[]> each : bodies.entrySet()) {
      ByteString body = UnsafeByteOperations.unsafeWrap(each.getValue());
      frames.add(new Frame(id(), round, self, each.getKey(), body));
    }
    return frames;
  }

  public final synchronized Optional<R> result() {
    return Optional.ofNullable(result);
  }

  /** Ends the run, as after an abort or a timeout, and returns the notices for its peers. */
  public final synchronized List<Frame> abandon() {
    end();
    return peers.stream()
        .map(peer -> new Frame(id(), Frame.NOTICE, self, peer, ByteString.EMPTY))
        .toList();
  }

  @GuardedBy("this")
  private void end() {
    over = true;
    received.forEach(Map::clear);
    erase();
  }

  /** Returns what is held for a peer, which an earlier step must have put there. */
  static <T> T of(Map<Integer, T> byPeer, int peer) {
    return Objects.requireNonNull(byPeer.get(peer));
  }
}
