package org.splicesig.benchmarks.soak;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.splicesig.benchmarks.ChildProcesses;
import org.splicesig.benchmarks.ResultTable;
import org.splicesig.benchmarks.soak.PhaseResult.Mark;

/**
 * Runs the server at 80% of its peak among {@link FaultInjector}, and then at twice its peak.
 * Progress goes to standard error, and the report to standard output. Exits with 1 if a check
 * fails.
 */
public final class Soak {
  private static final int DEFAULT_MINUTES = 15;

  /** The verifier's default. */
  private static final int REMEMBERED_HEADS = 65_536;

  /** One cycle of the {@link FaultInjector}. */
  private static final int WINDOW_SECONDS = 10;

  private final int minutes;
  private final Criteria criteria;
  private final SoakTables figures;
  private final SoakServerFiles site;
  private final ServerProcess server;
  private final Generator generator;
  private final MemoryStressClients troubleClients;

  private Soak(
      int minutes,
      Criteria criteria,
      SoakTables figures,
      SoakServerFiles site,
      ServerProcess server,
      Generator generator,
      MemoryStressClients troubleClients) {
    this.minutes = minutes;
    this.criteria = criteria;
    this.figures = figures;
    this.site = site;
    this.server = server;
    this.generator = generator;
    this.troubleClients = troubleClients;
  }

  /** Takes the minutes at 80% of the peak, or nothing for 15. */
  @SuppressWarnings("CatchAndPrintStackTrace") // The trace is part of the report.
  public static void main(String[] args) {
    if (args.length > 1 || (args.length == 1 && !args[0].matches("[1-9][0-9]{0,3}"))) {
      System.err.println("usage: tools/soak [MINUTES]\nMINUTES is from 1 to 9999; 15 by default.");
      System.exit(2);
    }
    int minutes = args.length == 0 ? DEFAULT_MINUTES : Integer.parseInt(args[0]);
    Criteria criteria = new Criteria();
    SoakTables figures = new SoakTables();
    try (ChildProcesses children = new ChildProcesses()) {
      SoakServerFiles site = new SoakServerFiles(children.dir);
      ServerProcess server = new ServerProcess(children, site);
      try (Generator generator = new Generator(site, server.address);
          MemoryStressClients troubleClients = new MemoryStressClients(site, server.address)) {
        new Soak(minutes, criteria, figures, site, server, generator, troubleClients).run();
      }
    } catch (IOException | InterruptedException | RuntimeException e) {
      e.printStackTrace();
      criteria.exactly("runs that ended early", 1, 0);
    }
    criteria.faults(figures.tallies());
    System.out.println(figures.markdown());
    System.out.println(criteria.markdown());
    System.out.println(criteria.passed() ? "The soak passed." : "The soak FAILED.");
    System.exit(criteria.passed() ? 0 : 1);
  }

  private void run() throws IOException, InterruptedException {
    fillRememberedHeads();
    troubleClients.startFillingStreamTables();
    saturate("warm-up", 105, false);
    int unused = troubleClients.finish(); // The count after the soak includes these failures.
    PhaseResult first = saturate("peak", 15, false);
    soak(first);
    // Again, since a shared machine's speed drifts.
    PhaseResult peak = saturate("peak again", 12, false);
    criteria.recovery(peak, first);
    generator.offer(2 * peak.served(), false);
    criteria.overload(hold("twice", 21), peak);
    overloadWithUnaryCalls();
    finish();
  }

  /** Unary calls cost more than a stream's frames, and so have a peak of their own. */
  private void overloadWithUnaryCalls() throws InterruptedException {
    saturate("warm-up, all unary", 15, true);
    PhaseResult peak = saturate("peak, all unary", 12, true);
    // The first flood of resets has both JVMs compile their transports again. Its rate is reported
    // apart, so that it neither hides in the lasting rate nor stands for it.
    generator.offer(2 * peak.served(), true);
    hold("onset, all unary", 15);
    generator.offer(2 * peak.served(), true);
    criteria.unaryOverload(hold("twice, all unary", 21), peak);
  }

  /** That cache would otherwise grow for most of the soak, and hide a leak as large as itself. */
  private void fillRememberedHeads() throws InterruptedException {
    say("filling the verifier's memory of heads");
    try (StrangerSigner stranger = new StrangerSigner(site.stranger)) {
      for (int heads = 0; heads < REMEMBERED_HEADS; heads += EncodedRequest.ITEMS) {
        generator.verify(
            EncodedRequest.toVerify(
                IntStream.range(0, EncodedRequest.ITEMS)
                    .mapToObj(i -> EncodedRequest.Claim.genuine(stranger.sign(ItemForm.at(i))))
                    .toList()));
      }
    }
  }

  @CanIgnoreReturnValue
  private PhaseResult saturate(String name, int seconds, boolean unary)
      throws InterruptedException {
    generator.saturate(unary);
    return hold(name, seconds);
  }

  /** Measures the load that has just begun. A short soak shortens the rest of the run too. */
  @CanIgnoreReturnValue
  private PhaseResult hold(String name, int seconds) throws InterruptedException {
    say(name);
    Mark start = mark();
    Thread.sleep(seconds * 1000L * Math.min(minutes, 3) / 3);
    return end(name, start);
  }

  private PhaseResult end(String name, Mark start) throws InterruptedException {
    PhaseResult stretch = PhaseResult.between(name, start, mark(), generator.stop());
    figures.add(stretch);
    say("  served " + ResultTable.text(stretch.served()) + " items a second");
    return stretch;
  }

  private void soak(PhaseResult peak) throws IOException, InterruptedException {
    FaultInjector troubles = new FaultInjector(site, generator, troubleClients);
    ServerMetrics before = ServerMetrics.read(site);
    int secondsPerSample = minutes < 3 ? 10 : 30;
    say("soak");
    generator.tell(() -> generator.ledger.expectFailedSeals(true));
    generator.offer(Criteria.SHARE_OF_PEAK * peak.served(), false);
    Mark start = mark();
    List<Map<SoakClient, Long>> served = new ArrayList<>(List.of(servedByClient()));
    for (int second = 1; second <= minutes * 60; second++) {
      TimeUnit.NANOSECONDS.sleep(start.nanos() + second * 1_000_000_000L - System.nanoTime());
      troubles.at(second);
      if (second % WINDOW_SECONDS == 0) {
        served.add(servedByClient());
      }
      if (second % secondsPerSample == 0) {
        sampleMemory(second);
      }
    }
    PhaseResult soak = end("soak", start);
    generator.tell(() -> generator.ledger.expectFailedSeals(false));
    figures.note("The soak had " + troubles + ".");
    criteria.soak(soak, peak);
    figures.note(criteria.servedThroughout(served, WINDOW_SECONDS, peak));
    criteria.memory(figures.memory());
    judgeTroubles(troubles, before);
  }

  private void judgeTroubles(FaultInjector troubles, ServerMetrics before) throws IOException {
    criteria.exactly("failed rounds of the trouble clients", troubleClients.finish(), 0);
    ServerMetrics now = ServerMetrics.read(site);
    criteria.troubleClients(MemoryStressClients.Counts.of(now.since(before)), troubles.rounds());
    criteria.exactly(
        "reloads with no fault", now.sum("reloads_total{result=\"applied\"}"), troubles.reloads());
    criteria.exactly(
        "reloads that left a fault",
        now.sum("reloads_total{result=\"refused\"}"),
        troubles.spoilt());
    criteria.atLeast(
        "errors logged about that fault", (double) server.mistakesLogged(), troubles.spoilt());
  }

  private Map<SoakClient, Long> servedByClient() {
    return generator.ask(() -> generator.ledger.tally().servedByClient());
  }

  private void sampleMemory(int second) throws IOException {
    ProcessMemory memory = server.memory();
    figures.add(memory);
    say(
        "  %d s: %,d items served, %,d faults; MiB: %.1f live, %.1f direct, %.0f resident"
            .formatted(
                second,
                mark().served(),
                generator.ask(() -> generator.ledger.tally().faults()),
                memory.heap(),
                memory.direct(),
                memory.resident()));
  }

  private void finish() throws IOException, InterruptedException {
    criteria.exactly("keys seen signing", generator.ask(generator.stock::keysSeen), site.keys());
    generator.leave();
    for (int i = 0; i < 50 && ServerMetrics.read(site).sum("calls_open") > 0; i++) {
      Thread.sleep(100);
    }
    criteria.exactly("faults as clients left", generator.stop().faults(), 0);
    ServerMetrics left = ServerMetrics.read(site);
    criteria.exactly("calls open once clients have left", left.sum("calls_open"), 0);
    criteria.exactly("bytes still charged to them", left.sum("memory_"), 0);
    criteria.exactly(
        "items still in a queue", left.sum("sign_depth") + left.sum("verify_depth"), 0);
    criteria.exactly("other errors that the server logged", server.errorsLogged(), 0);
    criteria.exactly("unclean stops", server.stop() ? 0 : 1, 0);
  }

  private Mark mark() {
    return Mark.of(generator, server);
  }

  private static void say(String progress) {
    System.err.println(progress);
  }
}
