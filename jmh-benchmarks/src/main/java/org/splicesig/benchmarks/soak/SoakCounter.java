package org.splicesig.benchmarks.soak;

/** What can become of an item, and what else is counted. */
enum SoakCounter {
  OFFERED("items offered"),
  HELD_BACK("held back by flow control, and never sent"),
  SENT("sent"),
  SIGNED("signed"),
  ACCEPTED("genuine, and accepted"),
  REJECTED("forged, and rejected"),
  LISTS_SIGNED("lists among those signed"),
  LISTS_ACCEPTED("lists among those accepted"),
  LISTS_REJECTED("lists among those rejected"),
  REFUSED("refused for want of room"),

  SEAL_FAILED("seal failed"),
  SEAL_TIMED_OUT("seal timed out"),
  RESENT("sent again after a cut"),
  SAMPLED("signatures verified alone"),
  SAMPLED_BUNDLES("bundles verified alone"),

  FORGERY_ACCEPTED("forgeries accepted"),
  GENUINE_REJECTED("genuine messages rejected"),
  WRONG_REASON("forgeries rejected for the wrong reason"),
  WRONG_RANGE("forgeries rejected with the wrong range"),
  UNANSWERED("items unanswered"),
  OVERDUE("items answered over ten seconds after they were sent"),
  DOUBLED("answers repeated, or to nothing that was sent"),
  BAD_SIGNATURE("sampled signatures that do not verify"),
  BAD_BUNDLE("sampled bundles that do not verify"),
  UNEXPECTED_ERROR("errors with no fault to explain them"),
  BROKEN_CALL("calls that failed without being cut");

  final String label;

  SoakCounter(String label) {
    this.label = label;
  }

  /** Returns whether even one of these fails the soak. */
  boolean isFault() {
    return compareTo(FORGERY_ACCEPTED) >= 0;
  }
}
