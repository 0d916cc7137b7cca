package org.splicesig.cosign.round;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.splicesig.cosign.Absence;

/** The messages of a CoSi round, and the shape of its tree. */
public final class Cosi {
  private Cosi() {}

  /**
   * The settings that all members of a round share.
   *
   * @param hopNanos the time allowed for each level of the tree: a round trip and a member's checks
   */
  public record Terms(int branching, long hopNanos) {
    public Terms {
      if (branching < 1 || hopNanos < 1) {
        throw new IllegalArgumentException("a round's branching and patience must be positive");
      }
    }
  }

  /**
   * A member's answer for itself and its subtree.
   *
   * @param contribution null if the member failed; {@code absences} then gives the cause
   */
  public record Reply<S>(@Nullable Contribution<S> contribution, List<Absence> absences) {
    public static <S> Reply<S> absent(int member, Absence.Cause cause, String detail) {
      return new Reply<>(null, List.of(new Absence(member, cause, detail, member)));
    }
  }

  /** Carries a round's head to other members, with whatever history each turns out to lack. */
  public interface Network<S> {
    /**
     * Asks a member to sign, and to gather the signatures of {@code subtree}. Answers at most once,
     * on the asker's {@link RoundLoop}, and need not answer after the timeout.
     */
    void ask(int member, BitSet subtree, long timeoutNanos, Consumer<Reply<S>> answer);
  }

  /** Splits members into at most {@code branching} consecutive groups of nearly equal size. */
  static List<BitSet> split(BitSet members, int branching) {
    List<BitSet> groups = new ArrayList<>();
    int left = members.cardinality();
    int member = members.nextSetBit(0);
    for (int parts = Math.min(branching, left); parts > 0; parts--) {
      BitSet group = new BitSet();
      for (int size = (left + parts - 1) / parts; size > 0; size--, left--) {
        group.set(member);
        member = members.nextSetBit(member + 1);
      }
      groups.add(group);
    }
    return groups;
  }

  /** Returns the number of tree levels that {@code members} descendants fill below their root. */
  static int height(int members, int branching) {
    int height = 0;
    for (int left = members; left > 0; left = (left - 1) / branching) {
      height++;
    }
    return height;
  }
}
