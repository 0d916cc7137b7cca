package org.splicesig.cosign.round;

import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * A signature, and the members whose signatures it claims to add up.
 *
 * @param signers must not be modified afterwards
 */
public record Contribution<S>(BitSet signers, S signature) {
  public static <S> Contribution<S> of(int member, S signature) {
    BitSet signers = new BitSet();
    signers.set(member);
    return new Contribution<>(signers, signature);
  }

  public int weight() {
    return signers.cardinality();
  }

  /** Returns the sum with {@code other}, which must have no signer in common with this. */
  public Contribution<S> plus(@Nullable Contribution<S> other, AggregateScheme<S> scheme) {
    if (other == null) {
      return this;
    }
    if (signers.intersects(other.signers)) {
      throw new AssertionError("a signature would be counted twice");
    }
    BitSet both = (BitSet) signers.clone();
    both.or(other.signers);
    return new Contribution<>(both, scheme.add(signature, other.signature));
  }
}
