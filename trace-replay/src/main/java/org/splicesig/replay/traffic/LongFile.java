package org.splicesig.replay.traffic;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.util.Arrays;

/**
 * A growing array of longs. Beyond its first 2 MiB, each segment is mapped from a temporary file. A
 * mapping outlives its file's channel, so there is nothing to close: the disk space is freed when
 * the array is garbage-collected.
 */
final class LongFile {
  private static final int SHIFT = 18;
  private static final int SEGMENT = 1 << SHIFT;

  private long[] head = new long[16];

  /** The mapped segments, which follow the head. */
  private LongBuffer[] segments = {};

  private long size;

  long size() {
    return size;
  }

  long get(long index) {
    return index < SEGMENT ? head[(int) index] : segment(index).get((int) index & (SEGMENT - 1));
  }

  void set(long index, long value) {
    if (index < SEGMENT) {
      head[(int) index] = value;
    } else {
      segment(index).put((int) index & (SEGMENT - 1), value);
    }
  }

  private LongBuffer segment(long index) {
    return segments[(int) (index >>> SHIFT) - 1];
  }

  void add(long value) {
    if (size == (segments.length + 1L) * SEGMENT) {
      grow();
    } else if (size == head.length) {
      head = Arrays.copyOf(head, 2 * head.length);
    }
    set(size++, value);
  }

  /** Returns the first index in an ascending range whose value is at least {@code least}. */
  long search(long from, long to, long least) {
    while (from < to) {
      long middle = (from + to) >>> 1;
      if (get(middle) < least) {
        from = middle + 1;
      } else {
        to = middle;
      }
    }
    return from;
  }

  private void grow() {
    try (FileChannel file = ReplayTempFiles.open()) {
      // Written first, so that a full disk is an exception here and not a fault in the mapping.
      ByteBuffer zeros = ByteBuffer.allocate(SEGMENT * Long.BYTES);
      while (zeros.hasRemaining()) {
        file.write(zeros);
      }
      segments = Arrays.copyOf(segments, segments.length + 1);
      segments[segments.length - 1] =
          file.map(FileChannel.MapMode.READ_WRITE, 0, zeros.capacity())
              .order(ByteOrder.nativeOrder())
              .asLongBuffer();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
