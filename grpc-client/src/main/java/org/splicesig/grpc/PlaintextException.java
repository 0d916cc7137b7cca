package org.splicesig.grpc;

/**
 * A {@link SplicesigClient} refused to use plain text beyond loopback, where others could read the
 * token or change the answers. It is thrown before any name is resolved or anything is sent.
 */
public final class PlaintextException extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  /** Takes a message whose first line is the cause, and whose optional second is the remedy. */
  public PlaintextException(String message) {
    super(message);
  }
}
