package org.splicesig.internal.sign;

import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.splicesig.SignException;
import org.splicesig.SignStats;
import org.splicesig.internal.Delivery;
import org.splicesig.internal.Limit;

/** Tracks the capacity in use and the counters for statistics. Guarded by the queue's lock. */
final class SignAccounting {
  private final Limit capacity;
  private final Map<SignException.Reason, Long> failed = new EnumMap<>(SignException.Reason.class);
  private final long[] batchesByLog2 = new long[Integer.SIZE - 1];
  private long signed;
  private long cancelled;
  private long seals;
  private long failedSeals;
  private long depth;
  private long bytes;

  SignAccounting(Limit capacity) {
    this.capacity = capacity;
  }

  boolean isFull() {
    return capacity.reachedBy(depth, bytes);
  }

  boolean isEmpty() {
    return depth == 0;
  }

  void accepted(SignRequest<?> request) {
    depth += request.messages;
    bytes += request.bytes;
  }

  void refused(SignException.Reason reason, long messages) {
    failed.merge(reason, messages, Long::sum);
  }

  void cancelled(SignRequest<?> request) {
    cancelled += request.messages;
    free(request);
  }

  void sealAsked(int batchSize) {
    seals++;
    batchesByLog2[Integer.SIZE - Integer.numberOfLeadingZeros(batchSize - 1)]++;
  }

  void sealFailed() {
    failedSeals++;
  }

  /** Adjusts the bytes in use by a change in {@link Batch#extraBytes}, which may be negative. */
  void charge(long extraBytes) {
    bytes += extraBytes;
  }

  private void free(SignRequest<?> request) {
    depth -= request.messages;
    bytes -= request.bytes;
  }

  /** Returns the delivery of a batch's signatures, or of its failure if there is one. */
  Delivery delivery(Batch batch, @Nullable SignException failure) {
    return new Delivery() {
      @Override
      public void release() {
        if (failure == null) {
          signed += batch.live;
        } else if (batch.live > 0) {
          failed.merge(failure.reason(), batch.live, Long::sum);
        }
        bytes -= batch.extraBytes;
        for (SignRequest<?> request : batch.requests) {
          if (request != null) {
            free(request);
          }
        }
      }

      @Override
      public void complete() {
        if (failure == null) {
          batch.emit();
          return;
        }
        for (SignRequest<?> request : batch.requests) {
          if (request != null) {
            request.fail(failure);
          }
        }
      }
    };
  }

  SignStats stats() {
    SortedMap<Integer, Long> sizes = new TreeMap<>();
    for (int log2 = 0; log2 < batchesByLog2.length; log2++) {
      if (batchesByLog2[log2] > 0) {
        sizes.put(1 << log2, batchesByLog2[log2]);
      }
    }
    return new SignStats(
        signed,
        Map.copyOf(failed),
        cancelled,
        seals,
        failedSeals,
        Collections.unmodifiableSortedMap(sizes),
        depth,
        bytes);
  }
}
