package org.splicesig.grpc.sealers;

import java.util.Objects;

/** Finds the reason, such as {@code CKR_PIN_INCORRECT}, under SunPKCS11's layers of wrapping. */
final class Causes {
  private Causes() {}

  static String root(Throwable failure) {
    Throwable cause = failure.getCause();
    return cause != null
        ? root(cause)
        : Objects.requireNonNullElse(failure.getMessage(), failure.toString());
  }
}
