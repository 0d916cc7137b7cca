package org.splicesig.grpc.server;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** Meters that read one object, share labels, and are removed together. Not thread-safe. */
final class MeterGroup<T> {
  private final MeterRegistry registry;
  private final T source;
  private final Tags tags;
  private final List<Meter> meters = new ArrayList<>();

  MeterGroup(MeterRegistry registry, T source, String... tags) {
    this.registry = registry;
    this.source = source;
    this.tags = Tags.of(tags);
  }

  MeterGroup<T> gauge(String name, String help, ToDoubleFunction<T> value) {
    meters.add(Gauge.builder(name, source, value).description(help).tags(tags).register(registry));
    return this;
  }

  MeterGroup<T> counter(String name, String help, ToDoubleFunction<T> value, String... moreTags) {
    FunctionCounter.Builder<T> counter = FunctionCounter.builder(name, source, value);
    meters.add(counter.description(help).tags(tags.and(moreTags)).register(registry));
    return this;
  }

  void remove() {
    meters.forEach(registry::remove);
  }
}
