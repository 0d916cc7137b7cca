package org.splicesig.threshold.protocol;

import java.util.List;
import java.util.stream.IntStream;

/**
 * What is fixed for the life of a key. Parties are numbered from 1.
 *
 * @param threshold how many parties sign
 * @param xi the number of extended oblivious transfers (OTs) in each multiplication
 */
public record Parameters(ThresholdCurve curve, int parties, int threshold, int xi) {
  public static final int MAX_PARTIES = 32;

  /** Meets both corrections of DKLs23's XI of 416: Asharov's, and Doerner and Roy's. */
  public static final int CONSERVATIVE_XI = 1792;

  /** Meets Doerner and Roy's bound, but not Asharov's. */
  public static final int FAST_XI = 512;

  public Parameters {
    if (parties < 2 || parties > MAX_PARTIES) {
      throw new IllegalArgumentException("a group has 2 to " + MAX_PARTIES + " parties");
    }
    if (threshold < 2 || threshold > parties) {
      throw new IllegalArgumentException("the threshold must be from 2 to the number of parties");
    }
    if (xi != CONSERVATIVE_XI && xi != FAST_XI) {
      throw new IllegalArgumentException("a multiplication takes 1792 or 512 OTs");
    }
  }

  List<Integer> peersOf(int party) {
    if (party < 1 || party > parties) {
      throw new IllegalArgumentException("the parties are 1 to " + parties + ", not " + party);
    }
    return IntStream.rangeClosed(1, parties).filter(other -> other != party).boxed().toList();
  }
}
