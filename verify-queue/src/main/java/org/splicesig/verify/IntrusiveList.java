package org.splicesig.verify;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A doubly linked list, oldest first, whose items hold their own links. A {@code LinkedHashSet}
 * would hash and allocate for each item, which costs as much as a waiting head's SHA-256 hashing.
 */
final class IntrusiveList<T extends IntrusiveList.Item<T>> {
  /** An element, which may be in at most one list at a time. */
  abstract static class Item<T extends Item<T>> {
    @Nullable T older;
    @Nullable T newer;
  }

  private @Nullable T oldest;
  private @Nullable T newest;
  private int size;

  @Nullable T oldest() {
    return oldest;
  }

  @Nullable T newest() {
    return newest;
  }

  boolean isEmpty() {
    return size == 0;
  }

  int size() {
    return size;
  }

  void add(T item) {
    item.older = newest;
    if (newest == null) {
      oldest = item;
    } else {
      newest.newer = item;
    }
    newest = item;
    size++;
  }

  /** Removes an item, which must be in this list or in none. In the second case, does nothing. */
  void remove(T item) {
    if (item.older != null) {
      item.older.newer = item.newer;
    } else if (oldest == item) {
      oldest = item.newer;
    } else {
      return;
    }
    if (item.newer != null) {
      item.newer.older = item.older;
    } else {
      newest = item.older;
    }
    item.older = null;
    item.newer = null;
    size--;
  }

  /** The action must not change this list. */
  void forEach(Consumer<T> action) {
    for (T item = oldest; item != null; item = item.newer) {
      action.accept(item);
    }
  }
}
