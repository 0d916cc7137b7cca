package org.splicesig.replay.run;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.splicesig.MessageList;
import org.splicesig.Signer;
import org.splicesig.grpc.SplicesigClient;

/**
 * What signing through the service costs, in nanoseconds. A cost in CPU is the client's and the
 * server's together, under a load that fills their frames.
 *
 * @param singleMessage the CPU for a message with a signature of its own
 * @param listedMessage the CPU for each message of a long list
 * @param item the CPU for an item that shares no work with another, such as a list of one
 * @param roundTrip the time that a lone call takes on loopback
 */
public record ServiceCosts(
    double singleMessage, double listedMessage, double item, double roundTrip) {
  private static final int MESSAGES = 8_192;
  private static final int LONG_LIST = 256;

  /** Returns costs that are assumed in hashes, and so depend on no measurement. */
  public static ServiceCosts counted(double hash) {
    return new ServiceCosts(10 * hash, 3 * hash, 30 * hash, 1_000 * hash);
  }

  /** Measures a service that runs in this process, or throws {@link ReplayFailure}. */
  public static ServiceCosts measured(SplicesigClient service) {
    MessageList list = new ReplayBodies(false).list(0, 0, LONG_LIST);
    try (Signer signer = service.signer()) {
      double[] costs =
          Calibration.settled(
              () -> cpuForEach(MESSAGES, i -> signer.sign(list.get(0), "stream " + i)),
              () -> cpuForEach(MESSAGES / 64, i -> signer.signBundle(list)) / LONG_LIST,
              () -> cpuForEach(MESSAGES / 4, i -> signer.signBundle(list.subList(0, 1))),
              () -> {
                long start = System.nanoTime();
                signer.sign(list.get(0)).join();
                return (double) (System.nanoTime() - start);
              });
      return new ServiceCosts(costs[0], costs[1], costs[2], costs[3]);
    } catch (CompletionException e) {
      throw ReplayFailure.because("the service could not be measured", e.getCause());
    }
  }

  private static double cpuForEach(int calls, IntFunction<CompletableFuture<byte[]>> call) {
    long before = cpuNanos();
    IntStream.range(0, calls).mapToObj(call).toList().forEach(CompletableFuture::join);
    return (double) Math.max(0, cpuNanos() - before) / calls;
  }

  /** Sums the Java threads, which leaves out the compiler's work. */
  private static long cpuNanos() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    return LongStream.of(threads.getAllThreadIds()).map(threads::getThreadCpuTime).sum();
  }
}
