package org.splicesig.benchmarks.soak;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class MemoryMeasureTest {
  @Test
  void aNetworkBufferIsCountedOnce() throws IOException {
    double before = ProcessMemory.measure().direct();
    ByteBuf buffer = ByteBufAllocator.DEFAULT.directBuffer(128 << 20);
    try {
      // The margin is for what other tests have left to be freed.
      assertEquals(128, ProcessMemory.measure().direct() - before, 60);
    } finally {
      buffer.release();
    }
  }
}
