package org.splicesig.verify;

import org.splicesig.internal.Limit;

/** A count of messages, and of the bytes that they hold. */
final class MessageUsage {
  long messages;
  long bytes;

  void add(long moreMessages, long moreBytes) {
    messages += moreMessages;
    bytes += moreBytes;
  }

  boolean isBelow(Limit limit) {
    return !limit.reachedBy(messages, bytes);
  }
}
