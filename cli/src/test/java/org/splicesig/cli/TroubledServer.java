package org.splicesig.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.Unpooled;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Logger;

/** Runs the command beside a thread that makes the trouble named on each line of standard input. */
final class TroubledServer {
  private static final List<Object> LEAK = new ArrayList<>(1 << 20);

  private TroubledServer() {}

  public static void main(String[] args) {
    Thread trouble =
        new Thread(
            () ->
                new BufferedReader(new InputStreamReader(System.in, UTF_8))
                    .lines()
                    .forEach(TroubledServer::make));
    trouble.setDaemon(true);
    trouble.start();
    Main.main(args);
  }

  private static void make(String trouble) {
    switch (trouble) {
      case "fill the log" -> {
        for (int i = 0; i < 3000; i++) {
          Logger.getLogger("test").warning("x".repeat(1000));
        }
        System.out.println("filled");
      }
      case "fill direct memory" -> fillDirectMemory();
      case "fill the heap" -> fillHeap();
      default -> throw new AssertionError(trouble);
    }
  }

  /**
   * Leaves too little for Netty's first chunk. On Java 25 it keeps a count apart from the JDK's.
   */
  private static void fillDirectMemory() {
    try {
      while (true) {
        LEAK.add(Unpooled.directBuffer(1 << 20));
      }
    } catch (OutOfMemoryError swallowed) {
      System.out.println("filled");
    }
  }

  /** Swallows the error and keeps the memory, as an executor or a future may. */
  private static void fillHeap() {
    try {
      while (true) {
        LEAK.add(new long[1024]);
      }
    } catch (OutOfMemoryError swallowed) {
      LockSupport.parkNanos(Long.MAX_VALUE);
    }
  }
}
