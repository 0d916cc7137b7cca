package org.splicesig.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * One memory limit for the tables of any number of keys. The tables only save work, so they can be
 * emptied at any time. When their total exceeds the limit, the largest is emptied, so a table
 * within its fair share is left alone. Thread-safe.
 */
public final class TableMemory {
  /** The limit that a whole process shares: a sixteenth of the heap. */
  public static final TableMemory PROCESS = new TableMemory(Runtime.getRuntime().maxMemory() / 16);

  /** Sizes are rounded up to this, so that most reports take no lock. */
  private static final long STEP = 4096;

  private final long limit;

  @GuardedBy("this")
  private final Set<Share> shares = new HashSet<>();

  @GuardedBy("this")
  private long total;

  public TableMemory(long limit) {
    this.limit = limit;
  }

  public long limit() {
    return limit;
  }

  /**
   * Registers a table and the action that empties it. The action runs on the thread that reported
   * some table's growth. If it leaves anything in the table, it must report the new size.
   */
  public Share share(Runnable empty) {
    return new Share(empty);
  }

  /** One table's part of the bound. */
  public final class Share {
    private final Runnable empty;
    private volatile long bytes;
    private volatile boolean closed;

    private Share(Runnable empty) {
      this.empty = empty;
    }

    /**
     * Reports the table's size. Growth may run any table's emptying action on this thread, so the
     * caller must hold no lock that could deadlock with such an action.
     */
    public void resize(long size) {
      long rounded = (size + STEP - 1) / STEP * STEP;
      if (rounded != bytes) {
        record(this, rounded).forEach(largest -> largest.empty.run());
      }
    }

    /** Gives the table's part back, and ignores any later report. */
    public void close() {
      closed = true;
      record(this, 0);
    }
  }

  /** Returns the tables that must be emptied. */
  private synchronized List<Share> record(Share share, long bytes) {
    set(share, share.closed ? 0 : bytes);
    List<Share> emptied = new ArrayList<>();
    while (total > limit) {
      Share largest = Collections.max(shares, Comparator.comparingLong(each -> each.bytes));
      set(largest, 0);
      emptied.add(largest);
    }
    return emptied;
  }

  @GuardedBy("this")
  private void set(Share share, long bytes) {
    total += bytes - share.bytes;
    share.bytes = bytes;
    if (bytes == 0) {
      shares.remove(share);
    } else {
      shares.add(share);
    }
  }
}
