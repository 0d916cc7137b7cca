package org.splicesig.grpc.server;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Series for each configured client. Thread-safe. */
final class ClientMetrics {
  /** What one client has done. A call looks it up once. */
  static final class Counts {
    final LongAdder calls = new LongAdder();
    final LongAdder overloaded = new LongAdder();
    final LongAdder items = new LongAdder();
    final LongAdder outstanding = new LongAdder();
    final LongAdder denied = new LongAdder();

    /** In seconds since 1970, for the certificate that it last called with. */
    volatile double certificateExpiry = Double.POSITIVE_INFINITY;
  }

  private final MeterRegistry registry;
  private final Map<String, Counts> counts = new ConcurrentHashMap<>();
  private final Map<String, List<Meter>> meters = new HashMap<>();

  ClientMetrics(MeterRegistry registry) {
    this.registry = registry;
  }

  /** Returns a client's counts, which are exported only while it is configured. */
  Counts of(String client) {
    Counts known = counts.get(client); // Unlike computeIfAbsent, this never locks.
    return known != null ? known : counts.computeIfAbsent(client, absent -> new Counts());
  }

  /** Follows the clients that are configured now, and drops the series of any others. */
  synchronized void watch(@Nullable List<ServiceSettings.Client> clients) {
    Set<String> names =
        clients == null
            ? Set.of()
            : clients.stream().map(ServiceSettings.Client::name).collect(Collectors.toSet());
    for (String name : List.copyOf(meters.keySet())) {
      if (!names.contains(name)) {
        Objects.requireNonNull(meters.remove(name)).forEach(registry::remove);
        counts.remove(name);
      }
    }
    names.forEach(name -> meters.computeIfAbsent(name, this::register));
  }

  private List<Meter> register(String client) {
    Counts own = of(client);
    return List.of(
        counter("calls", "Calls that have ended", client, own.calls),
        counter("overloaded", "Calls that ended as RESOURCE_EXHAUSTED", client, own.overloaded),
        counter("items", "Items admitted", client, own.items),
        counter("denied", "Items and calls refused as PERMISSION_DENIED", client, own.denied),
        Gauge.builder("splicesig.client.outstanding", own.outstanding, LongAdder::sum)
            .description("Items admitted whose results it has not taken")
            .tag("client", client)
            .register(registry),
        Gauge.builder(
                "splicesig.client.certificate.expiry.timestamp.seconds",
                own,
                c -> c.certificateExpiry)
            .description("When the certificate that it last called with expires")
            .tag("client", client)
            .register(registry));
  }

  private Meter counter(String name, String help, String client, LongAdder count) {
    return FunctionCounter.builder("splicesig.client." + name, count, LongAdder::sum)
        .description(help)
        .tag("client", client)
        .register(registry);
  }
}
