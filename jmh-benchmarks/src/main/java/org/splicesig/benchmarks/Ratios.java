package org.splicesig.benchmarks;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.OptionsBuilder;

/** Runs JMH, and then prints each queue's rate per core as a multiple of its baseline's. */
public final class Ratios {
  private Ratios() {}

  public static void main(String[] args) throws CommandLineOptionException, RunnerException {
    Collection<RunResult> results =
        new Runner(
                new OptionsBuilder()
                    .parent(new CommandLineOptions(args))
                    .addProfiler(CpuProfiler.class)
                    .shouldFailOnError(true)
                    .build())
            .run();
    Map<String, Double> cpu = new HashMap<>();
    for (RunResult result : results) {
      Result<?> charged = result.getSecondaryResults().get(CpuProfiler.LABEL);
      if (charged != null) {
        // A sweep over a parameter has no one ratio.
        cpu.merge(result.getParams().getBenchmark(), charged.getScore(), (a, b) -> Double.NaN);
      }
    }
    System.out.println();
    for (Class<?> group : List.of(Signing.class, Verifying.class)) {
      double plain = cpu.getOrDefault(group.getName() + ".plain", Double.NaN);
      double queue = cpu.getOrDefault(group.getName() + ".queue", Double.NaN);
      if (!Double.isNaN(plain / queue)) {
        System.out.printf(
            Locale.ROOT,
            "%-9s %,.0f ns of CPU a message against %,.0f for ACCP Ed25519: %.1f times the rate%n",
            group.getSimpleName(),
            queue,
            plain,
            plain / queue);
      }
    }
  }
}
