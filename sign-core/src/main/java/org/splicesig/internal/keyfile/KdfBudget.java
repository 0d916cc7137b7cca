package org.splicesig.internal.keyfile;

import java.math.BigInteger;
import org.splicesig.keys.KeyFormatException;

/** Limits the total rounds of key derivation for one file, so that reading takes only seconds. */
final class KdfBudget {
  static final int ROUNDS = 10_000_000;

  private long rounds;

  KdfBudget() {
    this(ROUNDS);
  }

  KdfBudget(long rounds) {
    this.rounds = rounds;
  }

  /** Returns {@code count} if it is within what is left. Call it before doing the work. */
  int spend(BigInteger count) throws KeyFormatException {
    if (count.signum() <= 0) {
      throw new IllegalArgumentException("no rounds");
    }
    if (count.compareTo(BigInteger.valueOf(rounds)) > 0) {
      throw exceeded("more than 10,000,000 rounds of key derivation");
    }
    rounds -= count.longValue();
    return count.intValue();
  }

  static KeyFormatException exceeded(String demand) {
    return new KeyFormatException(
        "found an encrypted key that demands "
            + demand
            + "\nIf you trust it, encrypt it again: openssl pkey -in FILE -aes256 -out new.key");
  }
}
