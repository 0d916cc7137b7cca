package org.splicesig.cli.demo;

/** Messages a second, by the wall clock. */
record Rates(double signing, double verifying) {
  static Rates of(long messages, long signingNanos, long verifyingNanos) {
    return new Rates(messages * 1e9 / signingNanos, messages * 1e9 / verifyingNanos);
  }
}
