package org.splicesig.cosign.round;

import java.util.BitSet;

/**
 * How the signatures of one round are combined and checked. Implementations are thread-safe.
 *
 * @param <S> a signature or a sum of them; immutable
 */
public interface AggregateScheme<S> {
  /** Adds the signatures of two disjoint sets. Must be associative and commutative. */
  S add(S a, S b);

  /** The costly step: returns whether this is the sum of exactly these members' signatures. */
  boolean verify(BitSet signers, S signature);
}
