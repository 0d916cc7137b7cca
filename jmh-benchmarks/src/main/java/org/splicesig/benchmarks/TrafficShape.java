package org.splicesig.benchmarks;

/**
 * The shape of what is signed. A submission is one message or one list, and has one future.
 *
 * @param list messages in a submission, a power of two up to 1,024. One means single messages.
 * @param streams how many streams take turns to submit, a power of two
 * @param shortest the least bytes in a body
 * @param longest the most bytes in a body. The lengths' logarithms are spread evenly.
 */
record TrafficShape(int list, int streams, int shortest, int longest) {
  static final int BODY_BYTES = 100;
  static final TrafficShape ONE_STREAM = new TrafficShape(1, 1, BODY_BYTES, BODY_BYTES);
  static final TrafficShape SINGLES = new TrafficShape(1, 16, BODY_BYTES, BODY_BYTES);
  static final TrafficShape LISTS_OF_16 = new TrafficShape(16, 16, BODY_BYTES, BODY_BYTES);
  static final TrafficShape LISTS_OF_256 = new TrafficShape(256, 16, BODY_BYTES, BODY_BYTES);

  TrafficShape withBodies(int shortest, int longest) {
    return new TrafficShape(list, streams, shortest, longest);
  }

  boolean bundled() {
    return list > 1;
  }

  /** Returns the index of a submission's stream. */
  int streamOf(long number) {
    return (int) number & (streams - 1);
  }
}
