package org.splicesig.grpc.client;

import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.splicesig.SignException.Reason;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.internal.QueueRunner;

/**
 * Sends the items that share a routing header over one gRPC stream, and replaces the stream when it
 * ends. Used only by the client's thread.
 *
 * <p>An undecided item is either in the send queue or unanswered on the stream. When a stream ends,
 * its unanswered items return to the front of the queue, and their forces go to the end.
 *
 * @param <I> the items
 */
final class ClientRoute<I extends PendingItem<?>> implements StreamProtocol.Answers<I> {
  /** The least gap between partial frames on a busy stream, so that frames grow with the load. */
  private static final long FRAME_GAP_NANOS = TimeUnit.MICROSECONDS.toNanos(250);

  /** A local key's default batch, which fits a server's default limits as a frame of its own. */
  private static final int LONGEST_LIST = 8192;

  private static final long SMALL_FRAMES_NANOS = TimeUnit.MINUTES.toNanos(1);

  /** A stream that holds more timed-out items than this is aborted. */
  private static final int MAX_OVERDUE = 4096;

  private final ClientEngine<I> engine;
  private final String header;
  private final RouteSendQueue<I> sendQueue = new RouteSendQueue<>();
  private final Backoff backoff = new Backoff();
  private @Nullable RouteStream<I, ?, ?> stream;

  /** Whether the current stream has decided any item, or a new piece of one. */
  private boolean progressed;

  /** The number of consecutive streams that have failed. */
  private int failures;

  /** Whether the last stream's token was refused, and another is being tried. */
  private boolean renewing;

  private @Nullable RpcFailure lastFault;
  private long reopenAt;

  /** One timeout after the last answer. Items queued behind others do not expire before then. */
  private long movingUntil;

  private int frameItems = Wire.SAFE_FRAME_ITEMS;
  private long smallFramesUntil;

  ClientRoute(ClientEngine<I> engine, int number) {
    this.engine = engine;
    header = Integer.toString(number);
  }

  void add(I item) {
    item.deadline = engine.now() + engine.timeoutNanos;
    sendQueue.add(item);
  }

  void force(I item) {
    if (!item.urgent && !item.decided) {
      item.urgent = true;
      item.deadline = engine.now() + engine.timeoutNanos;
      sendQueue.force(item);
    }
  }

  boolean isIdle() {
    return sendQueue.isEmpty() && (stream == null || stream.isAnswered());
  }

  /** Sends what it can, and returns the time of the next retry, reconnection or paced frame. */
  long pump() {
    while (sendQueue.nextRetry() <= engine.now()) {
      requeue(List.of(sendQueue.takeRetry()));
    }
    if (stream == null && sendQueue.sendable() > 0 && engine.now() >= reopenAt) {
      open();
    }
    long due =
        stream != null ? send(stream) : sendQueue.sendable() > 0 ? reopenAt : QueueRunner.NEVER;
    return Math.min(due, sendQueue.nextRetry());
  }

  private void open() {
    try {
      Metadata headers = engine.link.headers();
      headers.put(Wire.ROUTE, header);
      if (failures > 0) {
        engine.link.channel.resetConnectBackoff(); // Its own grows to two minutes.
      }
      stream = new RouteStream<>(engine, this, engine.newProtocol(), headers);
      stream.start(headers);
    } catch (StatusException e) {
      recover(RpcFailure.of(engine.link.address, e.getStatus()), sendQueue.drain(), false);
    }
  }

  private long send(RouteStream<I, ?, ?> open) {
    boolean small = engine.now() < smallFramesUntil;
    if (!small) {
      frameItems = Wire.SAFE_FRAME_ITEMS;
    }
    // Until the server advises, only a list that would otherwise be cut risks a large frame.
    int advised = Math.min(open.advisedMessages, LONGEST_LIST);
    int most = small || advised == 0 ? frameItems : advised;
    int longestList = small || advised > 0 ? most : LONGEST_LIST;
    while (sendQueue.sendable() > 0 && open.isReady()) {
      long paced = open.sentAt + FRAME_GAP_NANOS;
      if (sendQueue.sendable() < most && engine.now() < paced && !open.isAnswered()) {
        return paced;
      }
      List<I> items = sendQueue.takeItems(most, this::drop);
      List<I> forced = sendQueue.takeForces();
      if (!items.isEmpty() || !forced.isEmpty()) {
        open.send(items, forced, longestList);
      }
    }
    return QueueRunner.NEVER;
  }

  private void drop(I cancelled) {
    engine.decide(cancelled.failed(RpcFailure.CLOSED));
  }

  private void requeue(List<I> items) {
    items.forEach(sendQueue::add);
    if (engine.defers) {
      items.stream().filter(item -> item.urgent).forEach(sendQueue::force);
    }
  }

  @Override
  public void decide(ItemOutcome<?> outcome) {
    noteAnswer();
    engine.decide(outcome);
  }

  /** Only getting further than before counts, or a list that starts over would never time out. */
  @Override
  public void progress(I item, int messages) {
    if (messages > item.mostAnswered) {
      item.mostAnswered = messages;
      item.deadline = engine.now() + engine.timeoutNanos;
      item.attempts = 0;
      item.lastFault = null;
      noteAnswer();
    }
  }

  private void noteAnswer() {
    progressed = true;
    movingUntil = engine.now() + engine.timeoutNanos;
    failures = 0;
    lastFault = null;
  }

  @Override
  public void fault(I item, RpcFailure fault) {
    if (!fault.retryable() || item.decided) {
      decide(item.failed(fault));
      return;
    }
    // Start the item's deadline, or the server could keep refusing it for ever.
    if (!item.urgent) {
      item.urgent = true;
      item.deadline = engine.now() + engine.timeoutNanos;
    }
    item.lastFault = fault;
    sendQueue.retryAt(backoff.retryAt(engine.now(), ++item.attempts), item);
  }

  void ended(RouteStream<I, ?, ?> ended, Status status) {
    stream = null;
    List<I> items = ended.unanswered();
    boolean shrunk = shrinkFrames(ended, status.getCode(), items);
    items.addAll(sendQueue.drain());
    boolean lasted =
        ended.connectedAt >= 0 && engine.now() - ended.connectedAt >= engine.timeoutNanos / 2;
    if (progressed || lasted) {
      failures = 0;
    }
    RpcFailure fault = RpcFailure.of(engine.link.address, status);
    boolean stale = status.getCode() == Status.Code.UNAUTHENTICATED && mayHaveNewToken(ended);
    renewing = stale && (failures == 0 || !renewing);
    if (renewing || shrunk) {
      fault = new RpcFailure(fault.reason(), true, fault.message(), fault.cause());
    }
    recover(fault, items, progressed && (stale || status.getCode() == Status.Code.UNAVAILABLE));
  }

  /** Sends smaller frames for a while if their size may have ended a stream, and says if so. */
  private boolean shrinkFrames(RouteStream<I, ?, ?> ended, Status.Code code, List<I> unanswered) {
    boolean exhausted = code == Status.Code.RESOURCE_EXHAUSTED;
    if (ended.awaitsLargeFrame()) {
      // The server's limits may allow only a safe frame, or its key may be too slow for more.
      if (!exhausted
          && code != Status.Code.INVALID_ARGUMENT
          && code != Status.Code.DEADLINE_EXCEEDED) {
        return false;
      }
    } else if (exhausted) {
      // A client's whole quota may be less than a full frame.
      long messages = unanswered.stream().mapToLong(PendingItem::messagesToSend).sum();
      frameItems = (int) Math.max(1, Math.min(frameItems, messages) / 2);
    } else {
      return false;
    }
    smallFramesUntil = engine.now() + SMALL_FRAMES_NANOS;
    return true;
  }

  /** A stream keeps the token that it was opened with, and may outlive it. */
  private boolean mayHaveNewToken(RouteStream<I, ?, ?> ended) {
    try {
      return !Objects.equals(ended.authorization, engine.link.headers().get(Wire.AUTHORIZATION));
    } catch (StatusException e) {
      return e.getStatus().getCode() == Status.Code.UNAVAILABLE; // The supplier may recover.
    }
  }

  private void recover(RpcFailure fault, List<I> items, boolean atOnce) {
    progressed = false;
    items.removeIf(item -> item.decided);
    if (items.isEmpty()) {
      return;
    }
    for (I item : items) {
      // The time that it spent deferred on a working stream does not count against it.
      if (!item.urgent && failures == 0) {
        item.deadline = engine.now() + engine.timeoutNanos;
      }
    }
    lastFault = fault;
    failures++;
    reopenAt = atOnce ? engine.now() : backoff.retryAt(engine.now(), failures);
    if (fault.retryable()) {
      requeue(items);
    } else {
      items.forEach(item -> engine.decide(item.failed(fault)));
    }
    // Expire deferred items now: the periodic sweep skips them whenever a stream is connected.
    items.stream().filter(item -> !item.urgent).forEach(this::expire);
    sendQueue.sweep(item -> {});
  }

  /** Fails the items that have timed out, and drops those cancelled before they were sent. */
  void sweep() {
    sendQueue.sweep(
        item -> {
          if (item.isDone()) {
            drop(item);
          } else {
            expireInLine(item);
          }
        });
    if (stream != null) {
      // Verdicts come in any order, so answers to other items do not extend a verdict's deadline.
      List<I> unanswered = stream.unanswered();
      unanswered.forEach(engine.defers ? this::expire : this::expireInLine);
      long overdue = unanswered.stream().filter(item -> item.decided).count();
      boolean silent = engine.now() - stream.silentSince >= engine.timeoutNanos / 2;
      if (silent ? overdue > 0 || stream.awaitsLargeFrame() : overdue > MAX_OVERDUE) {
        stream.abort(Status.DEADLINE_EXCEEDED.withDescription("the server stopped answering"));
      }
    }
  }

  /** Extends the deadline while answers keep coming, as when a quota slows a bulk caller. */
  private void expireInLine(I item) {
    if (item.lastFault == null) {
      item.deadline = Math.max(item.deadline, movingUntil);
    }
    expire(item);
  }

  private void expire(I item) {
    boolean resting = !item.urgent && stream != null && stream.connectedAt >= 0;
    if (resting || item.decided || engine.now() < item.deadline) {
      return;
    }
    RpcFailure last = item.lastFault != null ? item.lastFault : lastFault;
    if (last == null) {
      last = RpcFailure.of(Reason.UNAVAILABLE, engine.link.address + " did not answer");
    }
    String message = "gave up after " + engine.timeoutNanos / 1_000_000 + " ms: " + last.message();
    engine.decide(item.failed(new RpcFailure(last.reason(), false, message, last.cause())));
  }

  void finish() {
    if (stream != null) {
      stream.finish();
      stream = null;
    }
  }
}
