package org.splicesig.cosign.history;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.TableMemory;

/**
 * An immutable value for each of the epochs used last, bounded in number and in bytes. The newest
 * stays whatever its size, or its epoch could not go on. The rest also count against the bound that
 * the process's tables share. Thread-safe.
 */
final class Shelf<V> {
  private final Map<UUID, V> values = new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true);
  private final int maxEpochs;
  private final long maxBytes;
  private final ToLongFunction<V> weigher;
  private final TableMemory.Share share = TableMemory.PROCESS.share(() -> keepWithin(1, 0));
  private long bytes;

  Shelf(int maxEpochs, long maxBytes, ToLongFunction<V> weigher) {
    this.maxEpochs = maxEpochs;
    this.maxBytes = maxBytes;
    this.weigher = weigher;
  }

  synchronized @Nullable V get(UUID tree) {
    return values.get(tree);
  }

  void put(UUID tree, V value) {
    long size = weigher.applyAsLong(value);
    long older;
    synchronized (this) {
      remove(tree);
      values.put(tree, value);
      bytes += size;
      keepWithin(maxEpochs, maxBytes);
      older = bytes - size;
    }
    share.resize(older);
  }

  private synchronized void keepWithin(int epochs, long most) {
    while (values.size() > epochs || (bytes > most && values.size() > 1)) {
      remove(values.keySet().iterator().next());
    }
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

  private @Nullable V remove(UUID tree) {
    V value = values.remove(tree);
    if (value != null) {
      bytes -= weigher.applyAsLong(value);
    }
    return value;
  }
}
