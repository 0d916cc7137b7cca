package org.splicesig.grpc.server;

import com.google.errorprone.annotations.concurrent.GuardedBy;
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

  @GuardedBy("this")
  private final Map<String, MeterGroup<Counts>> meters = new HashMap<>();

  ClientMetrics(MeterRegistry registry) {
    this.registry = registry;
  }

  /** Returns a client's counts, which are exported only while it is configured. */
  Counts of(String client) {
    Counts known = counts.get(client); // Unlike computeIfAbsent, this never locks.
    return known != null ? known : counts.computeIfAbsent(client, absent -> new Counts());
  }

  /** Exports series for the clients that are configured now, and drops those of others. */
  synchronized void watch(@Nullable List<ServiceSettings.Client> clients) {
    Set<String> names =
        clients == null
            ? Set.of()
            : clients.stream().map(ServiceSettings.Client::name).collect(Collectors.toSet());
    for (String name : List.copyOf(meters.keySet())) {
      if (!names.contains(name)) {
        Objects.requireNonNull(meters.remove(name)).remove();
        counts.remove(name);
      }
    }
    names.forEach(name -> meters.computeIfAbsent(name, this::register));
  }

  private MeterGroup<Counts> register(String client) {
    return new MeterGroup<>(registry, of(client), "client", client)
        .counter("splicesig.client.calls", "Calls that have ended", c -> c.calls.sum())
        .counter(
            "splicesig.client.overloaded",
            "Calls that ended as RESOURCE_EXHAUSTED",
            c -> c.overloaded.sum())
        .counter("splicesig.client.items", "Items admitted", c -> c.items.sum())
        .counter(
            "splicesig.client.denied",
            "Items and calls refused as PERMISSION_DENIED",
            c -> c.denied.sum())
        .gauge(
            "splicesig.client.outstanding",
            "Items admitted whose results it has not taken",
            c -> c.outstanding.sum())
        .gauge(
            "splicesig.client.certificate.expiry.timestamp.seconds",
            "When the certificate that it last called with expires",
            c -> c.certificateExpiry);
  }
}
