package org.splicesig.internal;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * An entry's 32-byte id. An adversary can put ids with equal hash codes in splices, so ids are
 * comparable: {@code HashMap} then keeps colliding keys in a tree instead of a list.
 */
public record EntryId(long a, long b, long c, long d) implements Comparable<EntryId> {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  public static EntryId of(byte[] hash) {
    return new EntryId(word(hash, 0), word(hash, 8), word(hash, 16), word(hash, 24));
  }

  private static long word(byte[] hash, int at) {
    return (long) LONGS.get(hash, at);
  }

  public boolean isZero() {
    return (a | b | c | d) == 0;
  }

  // A record's generated equals and hashCode use method handles, which are slow until compiled.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof EntryId id && a == id.a && b == id.b && c == id.c && d == id.d;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(a ^ b ^ c ^ d);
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
