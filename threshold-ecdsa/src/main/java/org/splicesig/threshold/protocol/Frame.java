package org.splicesig.threshold.protocol;

import com.google.protobuf.ByteString;

/**
 * A message between two parties. Its channel must be confidential and authenticate {@code from}.
 *
 * @param run the id of a key generation or a signing
 * @param round from 1, or {@link #NOTICE}
 */
public record Frame(ByteString run, int round, int from, int to, ByteString body) {
  /** The round of a frame that says only that its sender has given up. */
  public static final int NOTICE = 0;

  /** The limit on a body's size. Every honest body is shorter, whatever the parameters. */
  public static final int MAX_BODY_BYTES = 180_000;

  @Override
  public String toString() {
    return "round " + round + " from party " + from + " to party " + to;
  }
}
