package org.splicesig.tree;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Copies and compares a hash as four longs, which beats the JDK's array routines at 32 bytes. */
final class Hashes {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

  private Hashes() {}

  static void copy(byte[] from, int fromAt, byte[] to, int toAt) {
    long a = word(from, fromAt);
    long b = word(from, fromAt + 8);
    long c = word(from, fromAt + 16);
    long d = word(from, fromAt + 24);
    WORDS.set(to, toAt, a);
    WORDS.set(to, toAt + 8, b);
    WORDS.set(to, toAt + 16, c);
    WORDS.set(to, toAt + 24, d);
  }

  static boolean same(byte[] a, int aAt, byte[] b, int bAt) {
    return word(a, aAt) == word(b, bAt)
        && word(a, aAt + 8) == word(b, bAt + 8)
        && word(a, aAt + 16) == word(b, bAt + 16)
        && word(a, aAt + 24) == word(b, bAt + 24);
  }

  private static long word(byte[] bytes, int at) {
    return (long) WORDS.get(bytes, at);
  }
}
