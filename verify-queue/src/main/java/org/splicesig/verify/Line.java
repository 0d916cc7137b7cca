package org.splicesig.verify;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A list, oldest first, whose items hold their own links. A linked set would hash and allocate for
 * each of them, which costs a waiting head as much as its SHA-256 does.
 */
final class Line<T extends Line.Item<T>> {
  /** Is in at most one line at a time. */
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

  /** Takes out an item that is in this line, and leaves alone one that is in none. */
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

  /** The action must not change this line. */
  void forEach(Consumer<T> action) {
    for (T item = oldest; item != null; item = item.newer) {
      action.accept(item);
    }
  }
}
