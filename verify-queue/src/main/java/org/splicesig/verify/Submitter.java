package org.splicesig.verify;

/**
 * What a view of a queue adds to each of its messages.
 *
 * @param peer whose turn their checks take, which is empty for the queue's own
 * @param strict whether they may be accepted only by a check of their own seal
 */
record Submitter(String peer, boolean strict) {
  static final Submitter DEFAULT = new Submitter("", false);
}
