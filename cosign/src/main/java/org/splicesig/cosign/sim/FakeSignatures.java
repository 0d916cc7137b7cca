package org.splicesig.cosign.sim;

import java.util.BitSet;
import java.util.Random;

/**
 * Stands in for BLS at next to no cost. A member's signature is a random number and signatures add
 * modulo 2^64, so a sum with a part missing, repeated or made up fails as it would with BLS.
 */
final class FakeSignatures implements GroupSignatures<Long> {
  /** Prefix sums of the signatures, so that a run of consecutive signers takes one subtraction. */
  private final long[] before;

  FakeSignatures(int members, Random random) {
    before = new long[members + 1];
    for (int member = 0; member < members; member++) {
      before[member + 1] = before[member] + random.nextLong();
    }
  }

  @Override
  public Long sign(int member) {
    return before[member + 1] - before[member];
  }

  @Override
  public Long add(Long a, Long b) {
    return a + b;
  }

  @Override
  public boolean verify(BitSet signers, Long signature) {
    if (signers.isEmpty() || signers.length() >= before.length) {
      return false;
    }
    long sum = 0;
    for (int start = signers.nextSetBit(0); start >= 0; ) {
      int end = signers.nextClearBit(start);
      sum += before[end] - before[start];
      start = signers.nextSetBit(end);
    }
    return sum == signature;
  }
}
