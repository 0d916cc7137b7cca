package org.splicesig.replay.traffic;

import java.util.Iterator;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Items in time order, made as they are asked for. */
public interface Source<T> {
  /** Returns the next item, or null from the end onward. */
  @Nullable T next();

  default void forEach(Consumer<T> action) {
    for (T item; (item = next()) != null; ) {
      action.accept(item);
    }
  }

  static <T> Source<T> of(Iterable<T> items) {
    Iterator<T> iterator = items.iterator();
    return () -> iterator.hasNext() ? iterator.next() : null;
  }
}
