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
  /** Leaves room for a frame's forces, and for the item that crosses the limit. */
  private static final int FRAME_BYTES = Wire.SAFE_FRAME_BYTES - (96 << 10);

  private record Force<I>(I item, long afterSequence) {}

  private record Retry<I>(I item, long at) {}

  private final Queue<I> items = new ArrayDeque<>();
  private final Queue<Force<I>> forces = new ArrayDeque<>();
  private final Queue<Retry<I>> retries = new PriorityQueue<>(Comparator.comparingLong(Retry::at));
  private long lastSequence;

  void add(I item) {
    item.sequence = ++lastSequence;
    items.add(item);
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

  /** Returns the number of queued items or of queued forces, whichever is larger. */
  int sendable() {
    return Math.max(items.size(), forces.size());
  }

  boolean isEmpty() {
    return sendable() == 0 && retries.isEmpty();
  }

  /** Takes one frame's items. Those whose futures are already done go to {@code cancelled}. */
  List<I> takeItems(int most, Consumer<I> cancelled) {
    List<I> frame = new ArrayList<>(Math.min(most, items.size()));
    long bytes = 0;
    for (I item; frame.size() < most && bytes < FRAME_BYTES && (item = items.poll()) != null; ) {
      if (item.isDone()) {
        cancelled.accept(item);
      } else {
        frame.add(item);
        bytes += item.bytes;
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
    forces.clear();
    return all;
  }

  /** Passes each item to the visitor, and then removes the items that are decided. */
  void sweep(Consumer<I> visitor) {
    items.forEach(visitor);
    retries.forEach(retry -> visitor.accept(retry.item));
    items.removeIf(item -> item.decided);
    retries.removeIf(retry -> retry.item.decided);
    forces.removeIf(force -> force.item.decided);
  }
}
