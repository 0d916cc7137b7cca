package org.splicesig.cli.demo;

import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/** What one scheme did in its rounds, by the wall clock. */
record DemoTimings(List<Round> rounds) {
  record Round(int messages, long proofBytes, long signingNanos, long verifyingNanos) {}

  /** Messages a second, or the ratios of two such rates. */
  record Rates(double sign, double verify) {
    Rates dividedBy(Rates baseline) {
      return new Rates(sign / baseline.sign, verify / baseline.verify);
    }
  }

  long messages() {
    return total(Round::messages);
  }

  double bytesPerMessage() {
    return (double) total(Round::proofBytes) / messages();
  }

  Rates overall() {
    return new Rates(
        messages() * 1e9 / total(Round::signingNanos),
        messages() * 1e9 / total(Round::verifyingNanos));
  }

  /** Returns the rates when the JIT is mostly done. */
  Rates lastQuarter() {
    return new DemoTimings(rounds.subList(rounds.size() * 3 / 4, rounds.size())).overall();
  }

  /** Returns the best rates of any round, which leave out warming up and other threads' work. */
  Rates fastest() {
    return new Rates(
        most(round -> round.messages * 1e9 / round.signingNanos),
        most(round -> round.messages * 1e9 / round.verifyingNanos));
  }

  private long total(ToLongFunction<Round> amount) {
    return rounds.stream().mapToLong(amount).sum();
  }

  private double most(ToDoubleFunction<Round> rate) {
    return rounds.stream().mapToDouble(rate).max().orElseThrow();
  }
}
