package org.splicesig.internal.sign;

import java.util.concurrent.atomic.AtomicInteger;
import org.splicesig.internal.Format;

/** Issues heads of kind 1, which have no history. */
final class PlainHeadIssuer extends HeadIssuer {
  private final AtomicInteger inFlight = new AtomicInteger();

  PlainHeadIssuer(ActiveSealer activeSealer) {
    super(activeSealer);
  }

  @Override
  boolean canIssue() {
    return inFlight.get() < activeSealer.sealsInFlight;
  }

  @Override
  HeadIssuer current() {
    return this;
  }

  @Override
  byte[] issue(Batch batch) {
    inFlight.incrementAndGet();
    return startHead(Format.PLAIN_KIND, Format.PLAIN_HEAD_BYTES, batch).array();
  }

  @Override
  void settled() {
    inFlight.decrementAndGet();
  }
}
