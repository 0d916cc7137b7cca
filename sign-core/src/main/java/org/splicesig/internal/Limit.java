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

  /** Estimates what keeping a string costs. */
  public static int bytesOf(String text) {
    return 40 + 2 * text.length();
  }

  /** Returns whether there is no room for more. What is admitted last may cross the bound. */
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
