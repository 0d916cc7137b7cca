package org.splicesig.grpc.server;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.splicesig.TimeSource;

/**
 * Shares the service's memory between clients. Thread-safe, and calls nothing under its lock.
 *
 * <p>A client may hold no more than is still free (Choudhury and Hahne's dynamic threshold). Alone
 * it gets half; others that flood or stall always leave some room for one that asks for little.
 * There are two pools, so that requests which wait for room can never use up the room itself.
 */
final class MemoryBudget {
  /** One client's holdings, or one connection's if clients are not authenticated. */
  static final class Account {
    private static final AtomicLong ACCOUNTS = new AtomicLong();

    /** The name under which it takes turns at the verifying queue's checks. */
    final String peer = Long.toString(ACCOUNTS.incrementAndGet());

    private long items;
    private long itemBytes;
    private long requestBytes;
    private long windowBytes;

    /** When the rate quota will have been earned for all that is spent, if it has any debt. */
    private long paidUntil;

    private boolean inDebt;

    /** How often it has found no room. A flag could be cleared before a sibling had seen it. */
    final AtomicLong shortages = new AtomicLong();

    /** The one unary call that may wait for room. */
    private @Nullable Runnable waitingCall;

    /** The streams that hold deferred items, which give their room back when forced. */
    final Set<Runnable> deferring = ConcurrentHashMap.newKeySet();
  }

  /** What some items hold from their admission until the client has taken their results. */
  record Cost(long items, long bytes) {
    static final Cost NONE = new Cost(0, 0);

    Cost plus(Cost other) {
      return new Cost(items + other.items, bytes + other.bytes);
    }

    Cost minus(Cost other) {
      return new Cost(items - other.items, bytes - other.bytes);
    }
  }

  // What admit returns when only a release can help.
  static final long NO_ROOM = Long.MAX_VALUE;
  static final long AWAIT_ROOM = Long.MAX_VALUE - 1;

  private static final long BURST_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final long poolBytes;
  private final TimeSource time;
  private final Executor executor;
  private long itemBytes;
  private long requestBytes;
  private long windowBytes;
  private Set<Runnable> waiting = new LinkedHashSet<>();

  MemoryBudget(long poolBytes, TimeSource time, Executor executor) {
    this.poolBytes = poolBytes;
    this.time = time;
    this.executor = executor;
  }

  /** Returns whether these items could be admitted if nothing else were outstanding. */
  boolean couldEverAdmit(ServiceSettings.Quota quota, Cost cost) {
    return cost.items <= quota.itemsOutstanding() && fits(0, 0, cost.bytes);
  }

  /**
   * Admits items and returns 0, or returns the nanoseconds until the rate quota allows it. Without
   * room it returns {@link #NO_ROOM}, or returns {@link #AWAIT_ROOM} and arranges to run {@code
   * onRelease} once.
   *
   * @param onRelease null if the call will not wait
   * @param streaming a stream may always wait. A unary call may if its client holds nothing, and so
   *     has not caused the shortage, and has no other call waiting
   */
  synchronized long admit(
      Account account,
      ServiceSettings.Quota quota,
      Cost cost,
      boolean streaming,
      @Nullable Runnable onRelease) {
    if (cost.bytes == 0) {
      return 0;
    }
    if (account.items + cost.items > quota.itemsOutstanding()
        || !fits(account.itemBytes, itemBytes, cost.bytes)) {
      account.shortages.incrementAndGet();
      if (!streaming && account.itemBytes == 0 && account.waitingCall == null) {
        account.waitingCall = onRelease;
      }
      if (onRelease == null || !(streaming || onRelease.equals(account.waitingCall))) {
        return NO_ROOM;
      }
      waiting.add(onRelease);
      return AWAIT_ROOM;
    }
    if (quota.itemsPerSecond() != Double.POSITIVE_INFINITY) {
      long now = time.nanoTime();
      long debt = account.inDebt ? Math.max(0, account.paidUntil - now) : 0;
      long price = (long) (cost.items * 1e9 / quota.itemsPerSecond());
      // A request of more than a second's worth passes when nothing is owed, and is paid off later.
      long wait = Math.min(debt, debt + price - BURST_NANOS);
      if (wait > 0) {
        return wait;
      }
      account.inDebt = true;
      account.paidUntil = now + debt + price;
    }
    account.items += cost.items;
    account.itemBytes += cost.bytes;
    itemBytes += cost.bytes;
    return 0;
  }

  /** Counts what is free afterwards, or one large request could take it all. */
  private boolean fits(long own, long all, long more) {
    return own + more <= poolBytes - all - more;
  }

  void release(Account account, Cost cost) {
    Set<Runnable> woken;
    synchronized (this) {
      account.items -= cost.items;
      account.itemBytes -= cost.bytes;
      itemBytes -= cost.bytes;
      if (waiting.isEmpty()) {
        return;
      }
      woken = waiting;
      waiting = new LinkedHashSet<>();
    }
    // Longest waiting first. Those that still do not fit queue up again in the same order.
    executor.execute(() -> woken.forEach(Runnable::run));
  }

  synchronized void stopWaiting(Account account, Runnable onRelease) {
    waiting.remove(onRelease);
    if (onRelease.equals(account.waitingCall)) {
      account.waitingCall = null;
    }
  }

  /** Takes room for bytes that have been or may be received, or returns false. */
  synchronized boolean receive(Account account, long bytes) {
    if (!fits(account.requestBytes, requestBytes, bytes)) {
      return false;
    }
    account.requestBytes += bytes;
    requestBytes += bytes;
    return true;
  }

  /** Like {@link #receive} for a wider window. Those may take only a quarter of the pool. */
  synchronized boolean receiveWindow(Account account, long bytes) {
    if (!fits(account.windowBytes, windowBytes + poolBytes / 4 * 3, bytes)
        || !receive(account, bytes)) {
      return false;
    }
    account.windowBytes += bytes;
    windowBytes += bytes;
    return true;
  }

  synchronized void releaseWindow(Account account, long bytes) {
    account.windowBytes -= bytes;
    windowBytes -= bytes;
    received(account, bytes);
  }

  synchronized void received(Account account, long bytes) {
    account.requestBytes -= bytes;
    requestBytes -= bytes;
  }

  synchronized long itemBytes() {
    return itemBytes;
  }

  synchronized long requestBytes() {
    return requestBytes;
  }
}
