package org.splicesig.internal;

import java.util.concurrent.CancellationException;

/** Cancels a future without a stack trace, which would cost far more than the request itself. */
public final class Cancellation extends CancellationException {
  private static final long serialVersionUID = 1;

  @Override
  public synchronized Throwable fillInStackTrace() {
    return this;
  }
}
