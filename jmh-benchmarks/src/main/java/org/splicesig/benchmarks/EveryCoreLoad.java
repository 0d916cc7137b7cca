package org.splicesig.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;

/** Runs a baseline on every core at once. Each core has its own copy, so they share nothing. */
final class EveryCoreLoad implements MeasuredLoad {
  private final List<MeasuredLoad> copies = new ArrayList<>();

  EveryCoreLoad(Callable<MeasuredLoad> baseline) throws Exception {
    while (copies.size() < Runtime.getRuntime().availableProcessors()) {
      copies.add(baseline.call());
    }
  }

  @Override
  public long run(long nanos) {
    AtomicInteger next = new AtomicInteger();
    return Callers.run(copies.size(), () -> runCopy(next.getAndIncrement(), nanos)).stream()
        .mapToLong(Long::longValue)
        .sum();
  }

  private long runCopy(int index, long nanos) {
    try {
      return copies.get(index).run(nanos);
    } catch (Exception e) {
      throw new CompletionException(e);
    }
  }

  @Override
  public void check() throws Exception {
    for (MeasuredLoad copy : copies) {
      copy.check();
    }
  }
}
