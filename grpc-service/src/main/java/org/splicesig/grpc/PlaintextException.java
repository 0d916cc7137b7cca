package org.splicesig.grpc;

/**
 * A {@link SplicesigClient} refused to use plain text beyond loopback, for a token that could be
 * read or an answer that could be changed. Nothing was looked up or sent.
 */
public final class PlaintextException extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  /** Takes a line of cause, and perhaps a line of remedy. */
  public PlaintextException(String message) {
    super(message);
  }
}
