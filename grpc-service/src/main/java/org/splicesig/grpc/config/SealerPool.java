package org.splicesig.grpc.config;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.TimeSource;
import org.splicesig.grpc.addon.Config;
import org.splicesig.keys.Sealer;

/**
 * Opens and closes sealers on separate threads, since an HSM or a KMS can hang in either step.
 * Thread-safe.
 *
 * <p>A failure is remembered, so that an unrelated reload does not retry a wrong PIN and lock the
 * token. A replaced sealer stays open until the queues can no longer be using it.
 */
final class SealerPool implements AutoCloseable {
  static final Duration RETRY = Duration.ofSeconds(15);

  /** How long a replaced sealer stays open beyond its seal timeout. Closing late is harmless. */
  private static final Duration LINGER = Duration.ofMinutes(1);

  /** One source's sealer. Guarded by the pool. */
  private static final class Slot {
    final Config.Opener opener;
    final boolean retried;
    @Nullable Sealer sealer;
    @Nullable Throwable failure;
    long failedAt;
    boolean opening;

    /** Whether the first {@code get} has stopped waiting, so a new outcome needs a reload. */
    boolean late;

    Slot(Config.Opener opener, boolean retried) {
      this.opener = opener;
      this.retried = retried;
    }
  }

  private record Retired(Sealer sealer, long closeAt) {}

  private final TimeSource time;
  private final ThreadFactory threads = new DefaultThreadFactory("splicesig-sealer", true);

  @GuardedBy("this")
  private final Map<List<?>, Slot> slots = new LinkedHashMap<>();

  @GuardedBy("this")
  private final List<Retired> retired = new ArrayList<>();

  @GuardedBy("this")
  private long lateOutcomes;

  @GuardedBy("this")
  private boolean closed;

  SealerPool(TimeSource time) {
    this.time = time;
  }

  /**
   * Returns a source's sealer, or throws what its opener did. Only the first call for a source
   * waits, and it returns null if the sealer is still opening after that.
   */
  synchronized @Nullable Sealer get(
      List<?> source, boolean retried, Config.Opener opener, long patienceNanos)
      throws IOException {
    if (closed) {
      throw new ConfigException("the server is stopping");
    }
    Slot slot = slots.get(source);
    if (slot == null) {
      Slot fresh = new Slot(opener, retried);
      slots.put(source, fresh);
      start(fresh);
      await(() -> fresh.opening, patienceNanos);
      fresh.late = true;
      slot = fresh;
    }
    if (slot.failure instanceof IOException e) {
      throw e;
    }
    if (slot.failure != null) {
      throw new ConfigException(ConfigException.reason(slot.failure));
    }
    return slot.sealer;
  }

  private void start(Slot slot) {
    slot.opening = true;
    threads.newThread(() -> open(slot)).start();
  }

  private void open(Slot slot) {
    Sealer sealer = null;
    Throwable failure = null;
    try {
      sealer = slot.opener.open();
    } catch (IOException | RuntimeException | Error e) {
      failure = e;
    }
    if (!finish(slot, sealer, failure) && sealer != null) {
      close(sealer);
    }
  }

  /** Returns whether the sealer is still wanted. */
  private synchronized boolean finish(
      Slot slot, @Nullable Sealer sealer, @Nullable Throwable failure) {
    boolean isNews =
        failure == null
            || slot.failure == null
            || !Objects.equals(failure.getMessage(), slot.failure.getMessage());
    if (slot.late && isNews) {
      lateOutcomes++;
    }
    slot.sealer = sealer;
    slot.failure = failure;
    slot.failedAt = time.nanoTime();
    slot.opening = false;
    notifyAll();
    return slots.containsValue(slot);
  }

  /** Returns a counter that grows whenever a background open changes what {@link #get} returns. */
  synchronized long lateOutcomes() {
    return lateOutcomes;
  }

  /** Waits until no sealer that is still wanted is being opened. */
  synchronized void awaitOpening() {
    Collection<Slot> wanted = slots.values();
    await(() -> wanted.stream().anyMatch(slot -> slot.opening), Long.MAX_VALUE);
  }

  private void await(BooleanSupplier busy, long nanos) {
    long start = System.nanoTime();
    try {
      for (long left; busy.getAsBoolean() && (left = nanos - (System.nanoTime() - start)) > 0; ) {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  synchronized void forgetFailures() {
    slots.values().removeIf(slot -> slot.failure != null && !slot.opening);
  }

  /** Schedules sealers not in {@code sources} to close, allowing for their seals in flight. */
  synchronized void keepOnly(Set<List<?>> sources, Duration sealTimeout) {
    long closeAt = time.nanoTime() + LINGER.plus(sealTimeout).toNanos();
    slots.forEach(
        (source, slot) -> {
          if (slot.sealer != null && !sources.contains(source)) {
            retired.add(new Retired(slot.sealer, closeAt));
          }
        });
    slots.keySet().retainAll(sources);
    notifyAll();
  }

  synchronized void retryAndCloseDue() {
    long now = time.nanoTime();
    for (Slot slot : slots.values()) {
      boolean failed = slot.failure != null && !slot.opening;
      if (failed && slot.retried && now - slot.failedAt >= RETRY.toNanos()) {
        start(slot);
      }
    }
    for (Iterator<Retired> all = retired.iterator(); all.hasNext(); ) {
      Retired old = all.next();
      if (now - old.closeAt >= 0) {
        all.remove();
        threads.newThread(() -> close(old.sealer)).start();
      }
    }
  }

  /** Closes every sealer on this thread. One that is still opening is closed when it opens. */
  @Override
  public void close() {
    List<Retired> all;
    synchronized (this) {
      closed = true;
      keepOnly(Set.of(), Duration.ZERO);
      all = List.copyOf(retired);
      retired.clear();
    }
    all.forEach(old -> close(old.sealer));
  }

  static void close(Sealer sealer) {
    if (sealer instanceof AutoCloseable closeable) {
      try {
        closeable.close();
      } catch (Exception | LinkageError e) {
        Reloader.LOG.log(Level.WARNING, "a sealer failed to close: " + ConfigException.reason(e));
      }
    }
  }
}
