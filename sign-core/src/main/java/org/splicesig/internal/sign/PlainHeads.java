package org.splicesig.internal.sign;

import java.util.concurrent.atomic.AtomicInteger;
import org.splicesig.internal.Format;

/** Issues heads of kind 1, which have no history. */
final class PlainHeads extends Heads {
  private final AtomicInteger inFlight = new AtomicInteger();

  PlainHeads(Sealing sealing) {
    super(sealing);
  }

  @Override
  boolean canIssue() {
    return inFlight.get() < sealing.sealsInFlight;
  }

  @Override
  Heads current() {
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
