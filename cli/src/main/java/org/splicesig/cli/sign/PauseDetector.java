package org.splicesig.cli.sign;

import java.io.Flushable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import org.splicesig.cli.io.ReadAhead;

/**
 * Passes on a stream, and reports when its reader has waited for a set time in all. A blocked read
 * cannot time out, so another thread does the reading. Not thread-safe.
 */
final class PauseDetector extends InputStream {
  private static final int BLOCK_BYTES = 1 << 16;
  private static final int BLOCKS_AHEAD = 16;

  private final ReadAhead<ByteBuffer> blocks;
  private final long patienceNanos;
  private final Flushable onPause;
  private ByteBuffer block = ByteBuffer.allocate(0);
  private long waitedNanos;

  /** {@code onPause} is called from within a read, which then goes on waiting. */
  PauseDetector(InputStream source, Duration patience, Flushable onPause) {
    this.onPause = onPause;
    patienceNanos = patience.toNanos();
    blocks =
        ReadAhead.start(
            BLOCKS_AHEAD,
            sink -> {
              byte[] buffer = new byte[BLOCK_BYTES];
              for (int count; (count = source.read(buffer)) >= 0; sink.flush()) {
                sink.add(ByteBuffer.wrap(Arrays.copyOf(buffer, count)));
              }
            });
  }

  /** Forgets the waiting so far. */
  void restart() {
    waitedNanos = 0;
  }

  @Override
  public int read() throws IOException {
    return fill() ? Byte.toUnsignedInt(block.get()) : -1;
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    if (!fill()) {
      return -1;
    }
    int count = Math.min(length, block.remaining());
    block.get(buffer, offset, count);
    return count;
  }

  private boolean fill() throws IOException {
    while (!block.hasRemaining()) {
      long start = System.nanoTime();
      if (blocks.await(patienceNanos - waitedNanos)) {
        waitedNanos += System.nanoTime() - start;
      } else {
        onPause.flush();
      }
      ByteBuffer next = blocks.next();
      if (next == null) {
        return false;
      }
      block = next;
    }
    return true;
  }

  /** Leaves the source open. */
  @Override
  public void close() {
    blocks.close();
  }
}
