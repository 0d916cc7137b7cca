package org.splicesig.grpc.client;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.internal.QueueRunner;

/**
 * A route's unsent items, forces and retries. A force is sent after every item queued before it, so
 * that the server has all the splices that could save it a check. Used by the client's thread.
 *
 * @param <I> the items
 */
final class RouteSendQueue<I extends PendingItem<?>> {
  /** Leaves room for a frame's forces. */
  static final int FRAME_BYTES = Wire.SAFE_FRAME_BYTES - (16 << 10);

  private record Force<I>(I item, long afterSequence) {}

  private record Retry<I>(I item, long at) {}

  private final Queue<I> items = new ArrayDeque<>();
  private final Queue<Force<I>> forces = new ArrayDeque<>();
  private final Queue<Retry<I>> retries = new PriorityQueue<>(Comparator.comparingLong(Retry::at));
  private long lastSequence;

  /** What the items count as in frames. */
  private long messages;

  void add(I item) {
    item.sequence = ++lastSequence;
    items.add(item);
    messages += item.messagesToSend();
  }

  void force(I item) {
    forces.add(new Force<>(item, lastSequence));
  }

  void retryAt(long time, I item) {
    retries.add(new Retry<>(item, time));
  }

  long nextRetry() {
    return retries.isEmpty() ? QueueRunner.NEVER : retries.element().at;
  }

  I takeRetry() {
    return retries.remove().item;
  }

  /** Returns the number of queued messages or of queued forces, whichever is larger. */
  long sendable() {
    return Math.max(messages, forces.size());
  }

  boolean isEmpty() {
    return sendable() == 0 && retries.isEmpty();
  }

  /**
   * Takes the items that fit in a frame of this many messages, or else one that does not. Those
   * whose futures are already done go to {@code cancelled}.
   */
  List<I> takeItems(int most, Consumer<I> cancelled) {
    List<I> frame = new ArrayList<>(Math.min(most, items.size()));
    long room = FRAME_BYTES;
    for (I item; (item = items.peek()) != null; ) {
      int size = item.messagesToSend();
      if (!frame.isEmpty() && (size > most || item.bytes > room)) {
        break;
      }
      items.remove();
      messages -= size;
      if (item.isDone()) {
        cancelled.accept(item);
      } else {
        frame.add(item);
        most -= size;
        room -= item.bytes;
      }
    }
    return frame;
  }

  List<I> takeForces() {
    long firstUnsent = items.isEmpty() ? Long.MAX_VALUE : items.element().sequence;
    List<I> frame = new ArrayList<>();
    while (frame.size() < Wire.SAFE_FRAME_ITEMS
        && !forces.isEmpty()
        && forces.element().afterSequence < firstUnsent) {
      I item = forces.remove().item;
      if (!item.decided) {
        frame.add(item);
      }
    }
    return frame;
  }

  /** Takes every item that is not waiting to be retried, and forgets the forces. */
  List<I> drain() {
    List<I> all = new ArrayList<>(items);
    items.clear();
    messages = 0;
    forces.clear();
    return all;
  }

  /** Passes each item to the visitor, and then removes the items that are decided. */
  void sweep(Consumer<I> visitor) {
    items.forEach(visitor);
    retries.forEach(retry -> visitor.accept(retry.item));
    items.removeIf(item -> item.decided);
    messages = items.stream().mapToLong(PendingItem::messagesToSend).sum();
    retries.removeIf(retry -> retry.item.decided);
    forces.removeIf(force -> force.item.decided);
  }
}
