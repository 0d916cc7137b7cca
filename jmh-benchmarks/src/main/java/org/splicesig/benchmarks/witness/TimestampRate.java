package org.splicesig.benchmarks.witness;

import static org.splicesig.benchmarks.Quantiles.median;
import static org.splicesig.benchmarks.Quantiles.quantile;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.splicesig.SignException;
import org.splicesig.benchmarks.ResultTable;
import org.splicesig.cosign.Receipt;
import org.splicesig.cosign.Roster;
import org.splicesig.cosign.TimestampClient;
import org.splicesig.grpc.SplicesigClient;

/**
 * Measures timestamps a second from a leader and three witnesses, each a process, with this process
 * as the client. Callers ask again as soon as they are answered. The client checks every receipt's
 * hashes, and afterwards a sample is verified in full, against the roster.
 */
public final class TimestampRate {
  private static final int MEMBERS = 4;
  private static final int WINDOWS = 3;
  private static final long WINDOW_MILLIS = 5000;

  /** Five JVMs that share two cores spend most of a minute compiling. */
  private static final int WARM_UP_WINDOWS = 10;

  private record Load(String name, int member, int connections, int callers, int digests) {}

  private static final List<Load> LOADS =
      List.of(
          new Load("leader", 0, 4, 24, 8192),
          new Load("witness", 1, 4, 24, 8192),
          new Load("singly", 0, 1, 512, 1));

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Sample(byte[] digest, byte[] receipt) {}

  private final LongAdder stamped = new LongAdder();
  private final Queue<Sample> samples = new ConcurrentLinkedQueue<>();
  private volatile boolean stopped;

  private TimestampRate() {}

  /** Takes a load's name, by default "leader", and ends after about 80 seconds. */
  public static void main(String[] args) throws Exception {
    String name = args.length == 0 ? "leader" : String.join(" ", args);
    Load load = LOADS.stream().filter(each -> each.name.equals(name)).findAny().orElse(null);
    if (load == null) {
      System.err.println("usage: TimestampRate [leader | witness | singly]");
      System.exit(2);
      return;
    }
    try (GroupProcesses group = new GroupProcesses()) {
      System.out.print(new TimestampRate().measure(load, group, group.start(MEMBERS)).markdown());
    }
  }

  private ResultTable measure(Load load, GroupProcesses group, Roster roster) throws Exception {
    List<ProcessHandle> processes =
        Stream.concat(Stream.of(ProcessHandle.current()), group.handles().stream()).toList();
    double[] rates = new double[WINDOWS];
    List<String> costs = new ArrayList<>();
    ExecutorService threads = Executors.newCachedThreadPool();
    SplicesigClient server = SplicesigClient.at(group.address(load.member));
    List<TimestampClient> clients =
        Stream.generate(() -> TimestampClient.open(server)).limit(load.connections).toList();
    try {
      List<Future<?>> callers = new ArrayList<>();
      for (int i = 0; i < load.callers; i++) {
        TimestampClient client = clients.get(i % clients.size());
        callers.add(threads.submit(() -> call(client, load.digests)));
      }
      for (int i = 0; i < WARM_UP_WINDOWS; i++) {
        System.err.printf(Locale.ROOT, "warming up: %,.0f a second%n", rate());
      }
      List<Duration> before = processes.stream().map(TimestampRate::cpu).toList();
      long first = stamped.sum();
      for (int i = 0; i < WINDOWS; i++) {
        rates[i] = rate();
      }
      double count = (double) (stamped.sum() - first);
      for (int i = 0; i < processes.size(); i++) {
        double nanos = (double) cpu(processes.get(i)).minus(before.get(i)).toNanos();
        costs.add(String.format(Locale.ROOT, "%.2f", nanos / 1000 / count));
      }
      stopped = true;
      for (Future<?> caller : callers) {
        caller.get();
      }
    } finally {
      threads.shutdownNow();
      clients.forEach(TimestampClient::close);
    }
    for (Sample sample : samples) {
      Receipt.parse(sample.receipt).verify(roster, sample.digest);
    }
    ResultTable table = new ResultTable("The rates are the median and extremes of the windows.");
    table
        .row("Load", load.name)
        .and("Timestamps/s", median(rates))
        .and("Least", quantile(rates, 0))
        .and("Most", quantile(rates, 1))
        .and("CPU µs each: client, leader, witnesses", String.join(", ", costs))
        .and(
            "Receipt bytes",
            samples.stream().mapToInt(sample -> sample.receipt.length).average().orElseThrow())
        .and("Verified", samples.size());
    return table;
  }

  private double rate() throws InterruptedException {
    long start = System.nanoTime();
    long first = stamped.sum();
    Thread.sleep(WINDOW_MILLIS);
    return (double) (stamped.sum() - first) * 1e9 / (double) (System.nanoTime() - start);
  }

  private static Duration cpu(ProcessHandle process) {
    return process.info().totalCpuDuration().orElseThrow();
  }

  /** Requests {@code count} timestamps at a time until stopped. Returns the number of calls. */
  private long call(TimestampClient client, int count) throws SignException, InterruptedException {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    List<byte[]> digests = Stream.generate(() -> new byte[32]).limit(count).toList();
    digests.forEach(random::nextBytes);
    long round = 0;
    for (; !stopped; round++) {
      for (byte[] digest : digests) {
        ByteBuffer.wrap(digest).putLong(round);
      }
      List<Receipt> receipts = client.timestamp(digests);
      stamped.add(count);
      if (samples.isEmpty() || random.nextInt(count == 1 ? 2000 : 20) == 0) {
        int i = random.nextInt(count);
        samples.add(new Sample(digests.get(i).clone(), receipts.get(i).bytes()));
      }
    }
    return round;
  }
}
