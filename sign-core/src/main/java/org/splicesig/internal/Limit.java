package org.splicesig.internal;

/** A bound on a collection, in entries and in estimated bytes of heap. */
public record Limit(long entries, long bytes) {
  public static Limit of(String what, int entries, long bytes) {
    if (entries < 1 || bytes < 1) {
      throw new IllegalArgumentException(
          what + " needs positive limits, not " + entries + " entries and " + bytes + " bytes");
    }
    return new Limit(entries, Math.min(bytes, Long.MAX_VALUE / 8));
  }

  /** Estimates the bytes of heap that a string takes. */
  public static int bytesOf(String text) {
    return 40 + 2 * text.length();
  }

  /** Returns whether a collection is full. The last item admitted may exceed the byte limit. */
  public boolean reachedBy(long someEntries, long someBytes) {
    return someEntries >= entries || someBytes >= bytes;
  }

  public boolean exceededBy(long someEntries, long someBytes) {
    return someEntries > entries || someBytes > bytes;
  }

  public Limit plus(Limit other) {
    return new Limit(entries + other.entries, bytes + other.bytes);
  }
}
