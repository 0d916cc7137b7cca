package org.splicesig.benchmarks;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.splicesig.internal.Daemons;

/** Runs the same work on several threads at once, of which the first is the calling thread. */
final class Callers {
  private static final ExecutorService OTHERS =
      Executors.newCachedThreadPool(Daemons.named("caller"));

  private Callers() {}

  @CanIgnoreReturnValue
  static <T> List<T> run(int callers, Supplier<T> work) {
    List<CompletableFuture<T>> others = new ArrayList<>();
    for (int i = 1; i < callers; i++) {
      others.add(CompletableFuture.supplyAsync(work, OTHERS));
    }
    List<T> results = new ArrayList<>();
    results.add(work.get());
    others.forEach(other -> results.add(other.join()));
    return results;
  }
}
