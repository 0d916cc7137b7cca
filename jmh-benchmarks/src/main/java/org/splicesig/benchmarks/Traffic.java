package org.splicesig.benchmarks;

/**
 * The shape of what is signed. A submission is one message or one list, and has one future.
 *
 * @param list messages in a submission, a power of two up to 1,024. One means single messages.
 * @param streams how many streams take turns to submit, a power of two
 * @param shortest the least bytes in a body
 * @param longest the most bytes in a body. The lengths' logarithms are spread evenly.
 */
record Traffic(int list, int streams, int shortest, int longest) {
  static final int BODY_BYTES = 100;
  static final Traffic ONE_STREAM = new Traffic(1, 1, BODY_BYTES, BODY_BYTES);
  static final Traffic SINGLES = new Traffic(1, 16, BODY_BYTES, BODY_BYTES);
  static final Traffic LISTS_OF_16 = new Traffic(16, 16, BODY_BYTES, BODY_BYTES);
  static final Traffic LISTS_OF_256 = new Traffic(256, 16, BODY_BYTES, BODY_BYTES);

  Traffic withBodies(int shortest, int longest) {
    return new Traffic(list, streams, shortest, longest);
  }

  boolean bundled() {
    return list > 1;
  }

  /** Returns the index of a submission's stream. */
  int streamOf(long number) {
    return (int) number & (streams - 1);
  }
}
