package org.splicesig.replay.traffic;

import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrays;

/**
 * A binary heap of numbered items, ordered by time and then by number. It may hold millions, so it
 * keeps the times in heap order: following a reference for each comparison would miss the cache.
 */
final class TimeHeap {
  private long[] times = {};
  private int[] items = {};
  private int size;

  boolean isEmpty() {
    return size == 0;
  }

  int first() {
    return items[0];
  }

  void add(long time, int item) {
    times = LongArrays.grow(times, size + 1);
    items = IntArrays.grow(items, size + 1);
    siftUp(size++, time, item);
  }

  void removeFirst() {
    size--;
    replaceFirst(times[size], items[size]);
  }

  /** Moves the gap at the root down to a leaf, near which most new items belong. */
  void replaceFirst(long time, int item) {
    int gap = 0;
    for (int child = 1; child < size; child = 2 * gap + 1) {
      child += child + 1 < size && precedes(times[child + 1], items[child + 1], child) ? 1 : 0;
      put(gap, times[child], items[child]);
      gap = child;
    }
    siftUp(gap, time, item);
  }

  private void siftUp(int gap, long time, int item) {
    while (gap > 0 && precedes(time, item, (gap - 1) / 2)) {
      int parent = (gap - 1) / 2;
      put(gap, times[parent], items[parent]);
      gap = parent;
    }
    put(gap, time, item);
  }

  private boolean precedes(long time, int item, int place) {
    return time != times[place] ? time < times[place] : item < items[place];
  }

  private void put(int place, long time, int item) {
    times[place] = time;
    items[place] = item;
  }
}
