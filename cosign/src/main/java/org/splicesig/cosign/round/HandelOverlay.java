package org.splicesig.cosign.round;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.splicesig.tree.TreeHasher;

/**
 * Each witness's peers in one Handel round, which all witnesses derive from the seed. Immutable.
 *
 * <p>The witnesses are shuffled into positions, which are halved recursively; the lower half gets
 * any odd one. So the group may have any size, and the halves of a level differ by at most one.
 *
 * <p>Ranks come from a shuffled Latin square: peers at offsets i and j in their halves rank each
 * other by the index of (i + j) mod width in a permutation. So each node's ranking is a
 * pseudo-random permutation of its peers, and the k-th peer that it contacts ranks it k-th, which
 * is the best possible order.
 */
public final class HandelOverlay {
  /** A node's own half at one level, and its peers' half, as half-open ranges of positions. */
  public record Level(int ownFrom, int ownTo, int from, int to) {
    public int peers() {
      return to - from;
    }

    /** Returns how many turns it takes to contact every peer. */
    public int width() {
      return Math.max(ownTo - ownFrom, peers());
    }

    public boolean holds(int position) {
      return from <= position && position < to;
    }
  }

  private static final class Permutation {
    final int[] value;
    final int[] place;

    /** Fisher and Yates's shuffle, on SHA-256 of the seed, a purpose, the size and a counter. */
    Permutation(byte[] seed, int purpose, int size) {
      value = new int[size];
      place = new int[size];
      TreeHasher hasher = new TreeHasher();
      ByteBuffer input =
          ByteBuffer.allocate(seed.length + 12).put(seed).putInt(purpose).putInt(size);
      ByteBuffer random = ByteBuffer.allocate(TreeHasher.HASH_BYTES);
      for (int i = 0; i < size; i++) {
        if (i % 4 == 0) {
          hasher.hash(
              input.putInt(seed.length + 8, i).array(), 0, input.limit(), random.array(), 0);
        }
        int j = (int) Long.remainderUnsigned(random.getLong(i % 4 * 8), i + 1L);
        value[i] = value[j];
        value[j] = i;
      }
      for (int i = 0; i < size; i++) {
        place[value[i]] = i;
      }
    }
  }

  private final Permutation seats;
  private final Map<Integer, Permutation> rankings = new HashMap<>();

  /** Lays out a group's witnesses, who are members 1 to {@code witnesses}. */
  public HandelOverlay(int witnesses, byte[] seed) {
    seats = new Permutation(seed, 0, witnesses);
    for (int half = witnesses / 2; half > 0; half /= 2) {
      for (int width = half; width <= half + 1; width++) {
        rankings.computeIfAbsent(width, size -> new Permutation(seed, 1, size));
      }
    }
  }

  public int size() {
    return seats.value.length;
  }

  public int position(int member) {
    return seats.place[member - 1];
  }

  public int member(int position) {
    return seats.value[position] + 1;
  }

  public BitSet members(BitSet positions) {
    long[] members = new long[size() / Long.SIZE + 1];
    long[] words = positions.toLongArray();
    for (int i = 0; i < words.length; i++) {
      for (long left = words[i]; left != 0; left &= left - 1) {
        int member = member(i * Long.SIZE + Long.numberOfTrailingZeros(left));
        members[member / Long.SIZE] |= 1L << member;
      }
    }
    return BitSet.valueOf(members);
  }

  /** Returns a position's levels, from the one with the fewest peers. */
  public List<Level> levels(int position) {
    List<Level> levels = new ArrayList<>();
    for (int from = 0, to = size(); to - from > 1; ) {
      int middle = (from + to + 1) / 2;
      Level level =
          position < middle
              ? new Level(from, middle, middle, to)
              : new Level(middle, to, from, middle);
      levels.add(0, level);
      from = level.ownFrom;
      to = level.ownTo;
    }
    return levels;
  }

  /** Returns the paper's verification priority, from 0 for the first. */
  public int rank(Level level, int self, int peer) {
    return ranking(level).place[(self - level.ownFrom + peer - level.from) % level.width()];
  }

  /** Returns the position to contact in a turn, or -1 if the smaller half has none for it. */
  public int contact(Level level, int self, int turn) {
    int sum = ranking(level).value[turn % level.width()];
    int offset = Math.floorMod(sum - (self - level.ownFrom), level.width());
    return offset < level.peers() ? level.from + offset : -1;
  }

  private Permutation ranking(Level level) {
    return Objects.requireNonNull(rankings.get(level.width()));
  }
}
