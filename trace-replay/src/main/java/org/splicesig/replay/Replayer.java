package org.splicesig.replay;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.function.DoubleConsumer;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.replay.result.Capacity;
import org.splicesig.replay.result.Replay;
import org.splicesig.replay.run.ReplayFailure;
import org.splicesig.replay.trace.Trace;
import org.splicesig.replay.traffic.Homes;
import org.splicesig.replay.traffic.IndexedTrace;
import org.splicesig.replay.traffic.StatelessRandom;

/**
 * Plays a trace across federated servers, on the real queues. Not thread-safe.
 *
 * <p>Each method often calls {@code progress} on the calling thread, with the fraction done. It
 * throws {@link ReplayException} if the scenario does not suit the trace or a verdict is wrong, and
 * another {@link IOException} if a temporary file fails. Overload is a result, not a failure.
 */
public final class Replayer {
  /** The most servers in real time, where each has two threads and its own key. */
  static final int MAX_REAL_SERVERS = 256;

  private final IndexedTrace indexedTrace;
  private final Scenario scenario;
  private @Nullable ScenarioKeys keys;

  private Replayer(IndexedTrace indexedTrace, Scenario scenario) {
    this.indexedTrace = indexedTrace;
    this.scenario = scenario;
  }

  /** Indexes a trace for replay. The caller keeps the trace open, and closes it afterwards. */
  public static Replayer of(Trace trace, Scenario scenario) throws IOException {
    if (Boolean.FALSE.equals(scenario.virtualTime) && scenario.givesCosts()) {
      throw new ReplayException("costs can be given only in virtual time");
    }
    if (Boolean.FALSE.equals(scenario.virtualTime) && scenario.service != null) {
      throw new ReplayException("the service can be modelled only in virtual time");
    }
    if (scenario.hasOutsideSealer()
        && (scenario.sealLatencyNanos > 0 || scenario.sealNanos != null)) {
      throw new ReplayException("a seal's latency or cost can be given only for a local key");
    }
    return checked(() -> new Replayer(new IndexedTrace(trace, scenario.maxGapNanos), scenario));
  }

  /** Replays the trace in each mode, on queues in this process. */
  public Replay replay(DoubleConsumer progress) throws IOException {
    return checked(
        () -> new ReplayRun(indexedTrace, embeddedHomes(), scenario, progress).embedded(keys()));
  }

  /**
   * Replays the trace in real time against a service, which sets the mode and the key.
   *
   * @param keyName a key that the service both signs with and trusts, or null for its default
   */
  public Replay replay(SplicesigClient service, @Nullable String keyName, DoubleConsumer progress)
      throws IOException {
    if (Boolean.TRUE.equals(scenario.virtualTime) || scenario.givesCosts()) {
      throw new ReplayException("a service can be used only in real time");
    }
    return checked(
        () -> new ReplayRun(indexedTrace, homes(), scenario, progress).remote(service, keyName));
  }

  /** Finds what a goal needs in each mode, and the highest load that meets its latency target. */
  public Capacity capacity(Goal goal, DoubleConsumer progress) throws IOException {
    if (scenario.faults.loss() == 1) {
      throw new ReplayException("with every message lost, there is no verifying to size");
    }
    return checked(
        () ->
            new CapacitySearch(indexedTrace, embeddedHomes(), scenario, goal, progress)
                .run(keys()));
  }

  private ScenarioKeys keys() {
    if (keys == null) {
      keys = new ScenarioKeys(scenario);
    }
    return keys;
  }

  private Homes embeddedHomes() throws ReplayException {
    Homes homes = homes();
    if (Boolean.FALSE.equals(scenario.virtualTime) && homes.servers() > MAX_REAL_SERVERS) {
      throw new ReplayException(
          "real time has room for " + MAX_REAL_SERVERS + " servers, not " + homes.servers());
    }
    return homes;
  }

  private Homes homes() throws ReplayException {
    Homes domains = scenario.servers == null ? Homes.byDomain(indexedTrace) : null;
    if (domains != null && domains.servers() > Scenario.MAX_SERVERS) {
      throw new ReplayException(
          "the ids have over " + Scenario.MAX_SERVERS + " domains; choose a number of --servers");
    } else if (domains != null && domains.servers() > 1) {
      return domains;
    } else if (scenario.byDomain) {
      throw new ReplayException(
          domains == null
              ? "not every user's id has a domain, as alice@a.example and @bob:b.example do"
              : "all the users' ids have the same domain, so no message would be verified");
    }
    int servers = Objects.requireNonNullElse(scenario.servers, Scenario.DEFAULT_SERVERS);
    return Homes.dealt(indexedTrace, servers, new StatelessRandom(scenario.seed).named("homes"));
  }

  private static <T> T checked(IOSupplier<T> work) throws IOException {
    try {
      return work.get();
    } catch (ReplayFailure e) {
      throw new ReplayException(e);
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }
}
