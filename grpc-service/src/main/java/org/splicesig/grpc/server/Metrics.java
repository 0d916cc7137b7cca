package org.splicesig.grpc.server;

import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Timer;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.splicesig.RejectedException;
import org.splicesig.SignException;
import org.splicesig.UndecidedException;
import org.splicesig.verify.VerifyQueue;

/**
 * The Prometheus metrics. A label's values come from an enum or from the configuration, never from
 * a client. Thread-safe.
 */
final class Metrics {
  private record Outcome(String method, Status.Code code) {}

  private static final Duration[] LATENCY_BUCKETS =
      LongStream.of(1, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 10_000)
          .mapToObj(Duration::ofMillis)
          .toArray(Duration[]::new);

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  final ClientMetrics clients = new ClientMetrics(registry);
  final ExpiryMetrics expiries = new ExpiryMetrics(registry);
  private @Nullable JvmMetrics jvm;
  private final Map<Outcome, Timer> calls = new ConcurrentHashMap<>();
  private final Map<NamedKey, List<Meter>> keys = new HashMap<>();

  /** Items refused for lack of a right, which never reach the key's queue or its counts. */
  private final Map<NamedKey, LongAdder> denied = new ConcurrentHashMap<>();

  private final Set<LongSupplier> sources = ConcurrentHashMap.newKeySet();
  private final AtomicInteger faults = new AtomicInteger();

  void watch(ServiceContext shared) {
    gauge("splicesig.calls.open", "Calls under way", shared, s -> s.calls.size());
    gauge(
        "splicesig.memory.items.bytes",
        "Memory charged to outstanding items",
        shared,
        s -> s.budget.itemBytes());
    gauge(
        "splicesig.memory.requests.bytes",
        "Memory charged to requests being received",
        shared,
        s -> s.budget.requestBytes());
    VerifyQueue queue = shared.verifier;
    gauge("splicesig.verify.depth", "Items waiting for a verdict", queue, q -> q.stats().depth());
    counter(
        "splicesig.verify.checks", "Public-key checks", queue, q -> q.stats().publicKeyChecks());
    counter("splicesig.verify.valid", "Items accepted", queue, q -> q.stats().valid());
    counter(
        "splicesig.verify.cancelled",
        "Items whose call ended first",
        queue,
        q -> q.stats().cancelled());
    for (RejectedException.Reason reason : RejectedException.Reason.values()) {
      counter(
          "splicesig.verify.rejected",
          "Items rejected",
          queue,
          q -> q.stats().rejected().getOrDefault(reason, 0L),
          "reason",
          label(reason));
    }
    for (UndecidedException.Reason reason : UndecidedException.Reason.values()) {
      counter(
          "splicesig.verify.undecided",
          "Items with no verdict",
          queue,
          q -> q.stats().undecided().getOrDefault(reason, 0L),
          "reason",
          label(reason));
    }
    gauge("splicesig.config.faults", "Faults in the files", faults, AtomicInteger::get);
    reloads(true);
    reloads(false);
  }

  /** Follows the keys that are configured now, and drops the series of any others. */
  synchronized void watchKeys(ServiceKeys configured) {
    Collection<NamedKey> present = configured.all();
    denied.keySet().retainAll(present);
    for (NamedKey key : List.copyOf(keys.keySet())) {
      if (!present.contains(key)) {
        Objects.requireNonNull(keys.remove(key)).forEach(registry::remove);
      }
    }
    present.forEach(key -> keys.computeIfAbsent(key, this::meters));
    expiries.watchKeys(configured);
  }

  synchronized void watchJvm() {
    if (JvmMetrics.isAvailable()) {
      jvm = new JvmMetrics(registry);
    }
  }

  synchronized void close() {
    if (jvm != null) {
      jvm.close();
    }
  }

  LongAdder deniedItems(NamedKey key) {
    return denied.computeIfAbsent(key, absent -> new LongAdder());
  }

  private List<Meter> meters(NamedKey key) {
    String[] tags = {"key", key.name};
    List<Meter> meters = new ArrayList<>();
    meters.add(
        gauge(
            "splicesig.sign.healthy",
            "1 if the key can sign",
            key,
            k -> k.isHealthy() ? 1 : 0,
            tags));
    meters.add(
        gauge(
            "splicesig.sign.depth", "Items waiting for a seal", key, k -> k.stats().depth(), tags));
    meters.add(
        counter("splicesig.sign.signed", "Items signed", key, k -> k.stats().signed(), tags));
    meters.add(
        counter(
            "splicesig.sign.cancelled",
            "Items whose call ended first",
            key,
            k -> k.stats().cancelled(),
            tags));
    meters.add(
        counter(
            "splicesig.sign.seals",
            "Public-key signatures asked for",
            key,
            k -> k.stats().seals(),
            tags));
    meters.add(
        counter(
            "splicesig.sign.seal.failures",
            "Seals that failed or were late",
            key,
            k -> k.stats().failedSeals(),
            tags));
    LongAdder refused = deniedItems(key);
    for (SignException.Reason reason : SignException.Reason.values()) {
      meters.add(
          counter(
              "splicesig.sign.failed",
              "Items not signed",
              key,
              k ->
                  k.stats().failed().getOrDefault(reason, 0L)
                      + (reason == SignException.Reason.DENIED ? refused.sum() : 0),
              "key",
              key.name,
              "reason",
              label(reason)));
    }
    return meters;
  }

  void callEnded(MethodDescriptor<?, ?> method, Status status, long nanos) {
    calls
        .computeIfAbsent(
            new Outcome(String.valueOf(method.getBareMethodName()), status.getCode()),
            outcome ->
                Timer.builder("splicesig.calls")
                    .description("Calls that have ended, and how long they took")
                    .tags("method", outcome.method, "code", outcome.code.name())
                    .serviceLevelObjectives(LATENCY_BUCKETS)
                    .register(registry))
        .record(nanos, TimeUnit.NANOSECONDS);
  }

  void reloaded(int faultsLeft) {
    faults.set(faultsLeft);
    reloads(faultsLeft == 0).increment();
  }

  private Counter reloads(boolean applied) {
    return Counter.builder("splicesig.reloads")
        .description("Reloads of the configuration")
        .tag("result", applied ? "applied" : "refused")
        .register(registry);
  }

  void counter(String name, String help, LongSupplier value, String... tags) {
    sources.add(value); // The registry holds it only weakly.
    counter(name, help, value, LongSupplier::getAsLong, tags);
  }

  String scrape() {
    return registry.scrape();
  }

  private <T> Meter gauge(
      String name, String help, T source, ToDoubleFunction<T> value, String... tags) {
    return Gauge.builder(name, source, value).description(help).tags(tags).register(registry);
  }

  private <T> Meter counter(
      String name, String help, T source, ToDoubleFunction<T> value, String... tags) {
    return FunctionCounter.builder(name, source, value)
        .description(help)
        .tags(tags)
        .register(registry);
  }

  private static String label(Enum<?> reason) {
    return reason.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
