package org.splicesig.grpc.client;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.SignException.Reason;
import org.splicesig.TimeSource;
import org.splicesig.internal.QueueRunner;

/**
 * The part that a remote signer and verifier share: one thread that moves items between callers and
 * routes. It uses the embedded queues' {@link QueueRunner}, so blocking, callbacks and closing
 * behave as they do in those queues.
 *
 * <p>The lock guards the {@link PendingItems} and the inbox, which collects items and forces from
 * callers and events from the transport. Only the client's thread touches routes and streams, and
 * it never sends under the lock. Closing can fail every pending item without that thread's help.
 *
 * @param <I> the items
 */
final class ClientEngine<I extends PendingItem<?>> implements QueueRunner.Machine {
  private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

  final ClientChannel link;
  final QueueRunner runner;
  final Lock lock;
  final PendingItems pendingItems;
  final long timeoutNanos;

  /** Whether the server holds items until they are forced. */
  final boolean defers;

  private final Supplier<StreamProtocol<I, ?, ?>> protocols;
  private final Runnable onClosing;
  private final TimeSource time;
  private final long startedAt;

  /** Under the lock. It is not annotated, because method references in RemoteVerifier reach it. */
  private Inbox<I> inbox = new Inbox<>();

  @GuardedBy("lock")
  private long dueAt = QueueRunner.NEVER;

  @GuardedBy("lock")
  private boolean closeStarted;

  @GuardedBy("lock")
  private boolean finished;

  // Used only by the client's thread.
  private final List<ClientRoute<I>> routes = new ArrayList<>();
  private final List<ItemOutcome<?>> outcomes = new ArrayList<>();
  private long now;
  private long sweepAt;

  private static final class Inbox<I> {
    final List<I> items = new ArrayList<>();
    final List<I> forces = new ArrayList<>();
    final List<Runnable> events = new ArrayList<>();

    boolean isEmpty() {
      return items.isEmpty() && forces.isEmpty() && events.isEmpty();
    }
  }

  /** The two hooks run under the lock. Nothing runs until the runner is started. */
  ClientEngine(
      ClientSettings options,
      boolean defers,
      Supplier<StreamProtocol<I, ?, ?>> protocols,
      Consumer<PendingItem<?>> onPosted,
      Runnable onClosing) {
    this.defers = defers;
    this.protocols = protocols;
    this.onClosing = onClosing;
    timeoutNanos = options.timeoutNanos;
    time = options.runner.time;
    startedAt = time.nanoTime();
    link = new ClientChannel(options, false);
    runner = new QueueRunner("splicesig-client", options.runner, this);
    lock = runner.lock();
    pendingItems = new PendingItems(runner, options.capacity, onPosted);
    for (int i = 0; i < options.routes; i++) {
      routes.add(new ClientRoute<>(this, i));
    }
  }

  /** Queues an item. The caller holds the lock, and has checked that there is room. */
  void accept(I item) {
    pendingItems.add(item);
    inbox().items.add(item);
  }

  /** Queues a force. The caller holds the lock. */
  void force(I item) {
    inbox().forces.add(item);
  }

  /** Runs an event on the client's thread. */
  void later(Runnable event) {
    lock.lock();
    try {
      inbox().events.add(event);
    } finally {
      lock.unlock();
    }
  }

  private Inbox<I> inbox() {
    if (inbox.isEmpty()) {
      runner.wake();
    }
    return inbox;
  }

  /** Returns the start of the current step, in nanoseconds since the client was created. */
  long now() {
    return now;
  }

  StreamProtocol<I, ?, ?> newProtocol() {
    return protocols.get();
  }

  /** Gives an item its outcome, unless it has one. */
  void decide(ItemOutcome<?> outcome) {
    if (!outcome.item().decided) {
      outcome.item().markDecided();
      outcomes.add(outcome);
    }
  }

  @Override
  public boolean step() {
    Inbox<I> taken;
    boolean drained;
    lock.lock();
    try {
      if (runner.isClosing() && !closeStarted) {
        closeStarted = true;
        onClosing.run();
      }
      drained = closeStarted && pendingItems.isEmpty();
      taken = inbox;
      inbox = new Inbox<>();
    } finally {
      lock.unlock();
    }

    long due = QueueRunner.NEVER;
    if (drained) {
      routes.forEach(ClientRoute::finish);
    } else {
      due = advance(taken);
    }

    lock.lock();
    try {
      dueAt = due;
      pendingItems.post(outcomes);
      if (drained) {
        finished = true;
        runner.roomFreed();
      }
    } finally {
      lock.unlock();
    }
    outcomes.clear();
    return true;
  }

  /** Returns when the next step is due, if nothing happens meanwhile. */
  private long advance(Inbox<I> taken) {
    now = time.nanoTime() - startedAt;
    taken.events.forEach(Runnable::run);
    taken.items.forEach(item -> routeOf(item).add(item));
    taken.forces.forEach(item -> routeOf(item).force(item));
    // One periodic scan for timeouts costs less than a timer for each item.
    if (now >= sweepAt) {
      routes.forEach(ClientRoute::sweep);
      sweepAt = now + Math.max(SECOND / 100, Math.min(SECOND, timeoutNanos / 8));
    }
    long due = QueueRunner.NEVER;
    for (ClientRoute<I> route : routes) {
      if (!route.isIdle()) {
        due = Math.min(due, Math.min(sweepAt, route.pump()));
      }
    }
    return due;
  }

  private ClientRoute<I> routeOf(I item) {
    return routes.get(item.routeByte % routes.size());
  }

  @Override
  @GuardedBy("lock")
  public long nanosUntilDue() {
    boolean closeDue = runner.isClosing() && !finished && (!closeStarted || pendingItems.isEmpty());
    if (closeDue || !inbox.isEmpty()) {
      return 0;
    }
    return dueAt == QueueRunner.NEVER ? QueueRunner.NEVER : dueAt - (time.nanoTime() - startedAt);
  }

  @Override
  @GuardedBy("lock")
  public boolean isEmpty() {
    return finished;
  }

  @Override
  @GuardedBy("lock")
  public void abandon(@Nullable Throwable cause) {
    finished = true;
    pendingItems.failAll(
        new RpcFailure(Reason.CLOSED, false, "the client closed before an answer", cause));
    inbox = new Inbox<>();
    link.close();
  }

  /** Waits the timeout plus 2 s, so that items fail with their real cause and not as "closed". */
  void close() {
    runner.close(timeoutNanos + 2 * SECOND);
  }
}
