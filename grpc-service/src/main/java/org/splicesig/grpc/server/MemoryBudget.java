package org.splicesig.grpc.server;

import com.google.errorprone.annotations.concurrent.GuardedBy;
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
 * <p>A client may hold no more than is still free (Choudhury and Hahne's dynamic threshold). So a
 * lone client gets half, and clients that flood or stall always leave room for a modest one.
 * Request bytes and admitted items have separate pools, so waiting requests cannot use up the room
 * that they wait for.
 */
final class MemoryBudget {
  /**
   * What one client holds, or one connection if clients are not authenticated. The budget's lock
   * guards the private fields.
   */
  static final class Account {
    private static final AtomicLong ACCOUNTS = new AtomicLong();

    /** Its name in the verifying queue, which shares checks fairly between peers. */
    final String peer = Long.toString(ACCOUNTS.incrementAndGet());

    private long items;
    private long itemBytes;
    private long requestBytes;
    private long windowBytes;

    /** When the rate quota will cover all items admitted so far. Valid only if {@link #inDebt}. */
    private long paidUntil;

    private boolean inDebt;

    /** Times that it found no room. Unlike a flag, no other call can miss a change. */
    final AtomicLong shortages = new AtomicLong();

    volatile CallAdmission.@Nullable Refusal lastRefusal;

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

  // What admit returns when there is no room. With AWAIT_ROOM, the call will be woken.
  static final long NO_ROOM = Long.MAX_VALUE;
  static final long AWAIT_ROOM = Long.MAX_VALUE - 1;

  private static final long BURST_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final long poolBytes;
  private final TimeSource time;
  private final Executor executor;

  @GuardedBy("this")
  private long itemBytes;

  @GuardedBy("this")
  private long requestBytes;

  @GuardedBy("this")
  private long windowBytes;

  @GuardedBy("this")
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
    if (!hasRoom(account, quota, cost)) {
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

  /** Returns whether a unary call of this cost would now be refused for lack of room. */
  synchronized boolean wouldRefuse(Account account, ServiceSettings.Quota quota, Cost cost) {
    return account.itemBytes > 0 && !hasRoom(account, quota, cost);
  }

  @GuardedBy("this")
  private boolean hasRoom(Account account, ServiceSettings.Quota quota, Cost cost) {
    return account.items + cost.items <= quota.itemsOutstanding()
        && fits(account.itemBytes, itemBytes, cost.bytes);
  }

  /** Compares with what would be free afterwards, so one large request cannot take it all. */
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
