package org.splicesig.internal;

import java.nio.ByteBuffer;

/**
 * An entry's 32-byte id. An adversary chooses the ids in splices, so this is comparable: a hash map
 * then keeps colliding keys in a tree.
 */
public record EntryId(long a, long b, long c, long d) implements Comparable<EntryId> {
  public static EntryId of(byte[] hash) {
    ByteBuffer in = ByteBuffer.wrap(hash);
    return new EntryId(in.getLong(), in.getLong(), in.getLong(), in.getLong());
  }

  public boolean isZero() {
    return (a | b | c | d) == 0;
  }

  @Override
  public int compareTo(EntryId other) {
    if (a != other.a) {
      return Long.compare(a, other.a);
    }
    if (b != other.b) {
      return Long.compare(b, other.b);
    }
    return c != other.c ? Long.compare(c, other.c) : Long.compare(d, other.d);
  }
}
