package org.splicesig.benchmarks;

import org.jspecify.annotations.Nullable;

/** The measured code gave a wrong answer, so its speed is meaningless. */
final class WrongResultException extends RuntimeException {
  private static final long serialVersionUID = 1;

  WrongResultException(String what, @Nullable Throwable cause) {
    super(what, cause);
  }

  static void require(boolean right, String otherwise) {
    if (!right) {
      throw new WrongResultException(otherwise, null);
    }
  }
}
