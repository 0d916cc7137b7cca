package org.splicesig.group;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.TableMemory;

/**
 * An LRU cache of one immutable value per epoch, bounded in count and bytes. The newest value is
 * kept whatever its size, so that its epoch can continue. All but the two most recently used also
 * count against the process-wide {@link TableMemory} limit. Thread-safe.
 */
final class EpochCache<V> {
  @GuardedBy("this")
  private final Map<UUID, V> values = new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true);

  private final int maxEpochs;
  private final long maxBytes;
  private final ToLongFunction<V> weigher;
  private final TableMemory.Share share = TableMemory.PROCESS.share(this::dropOlderHalf);

  @GuardedBy("this")
  private long bytes;

  EpochCache(int maxEpochs, long maxBytes, ToLongFunction<V> weigher) {
    this.maxEpochs = maxEpochs;
    this.maxBytes = maxBytes;
    this.weigher = weigher;
  }

  synchronized @Nullable V get(UUID tree) {
    return values.get(tree);
  }

  void put(UUID tree, V value) {
    synchronized (this) {
      remove(tree);
      values.put(tree, value);
      bytes += weigher.applyAsLong(value);
      while (values.size() > maxEpochs || (bytes > maxBytes && values.size() > 1)) {
        removeOldest();
      }
    }
    share.resize(olderBytes());
  }

  /** Excludes the two most recent epochs, since a queue uses two while it changes epoch. */
  private synchronized long olderBytes() {
    return values.values().stream().limit(Math.max(0, values.size() - 2)).mapToLong(weigher).sum();
  }

  private void dropOlderHalf() {
    synchronized (this) {
      for (int left = (values.size() - 1) / 2; left > 0; left--) {
        removeOldest();
      }
    }
    share.resize(olderBytes());
  }

  @GuardedBy("this")
  private void removeOldest() {
    remove(values.keySet().iterator().next());
  }

  /** Removes and returns a value that passes the test, if there is one. */
  synchronized @Nullable V take(Predicate<V> test) {
    for (Map.Entry<UUID, V> entry : values.entrySet()) {
      if (test.test(entry.getValue())) {
        return remove(entry.getKey());
      }
    }
    return null;
  }

  @GuardedBy("this")
  private @Nullable V remove(UUID tree) {
    V value = values.remove(tree);
    if (value != null) {
      bytes -= weigher.applyAsLong(value);
    }
    return value;
  }
}
