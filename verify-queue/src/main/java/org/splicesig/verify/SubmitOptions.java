package org.splicesig.verify;

/**
 * The options that a view of a queue applies to each message submitted through it.
 *
 * @param peer the peer whose turns pay for the checks; empty unless {@code forPeer} named one
 * @param strict whether a message may be accepted only by a check of its own seal
 */
record SubmitOptions(String peer, boolean strict) {
  static final SubmitOptions DEFAULT = new SubmitOptions("", false);
}
