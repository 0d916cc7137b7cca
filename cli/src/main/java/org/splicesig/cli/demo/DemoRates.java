package org.splicesig.cli.demo;

/** Messages a second, by the wall clock. */
record DemoRates(double signing, double verifying) {
  static DemoRates of(long messages, long signingNanos, long verifyingNanos) {
    return new DemoRates(messages * 1e9 / signingNanos, messages * 1e9 / verifyingNanos);
  }
}
