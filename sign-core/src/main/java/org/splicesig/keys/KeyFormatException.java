package org.splicesig.keys;

import java.io.IOException;

/**
 * A key could not be used: its form is unknown or damaged, its algorithm is not allowed, or its
 * passphrase is missing or wrong.
 *
 * <p>The message, of one or two lines, says what was found and what to do. It holds no key
 * material. Nor is a parser's exception attached as a cause, since those can quote their input.
 */
public final class KeyFormatException extends IOException {
  private static final long serialVersionUID = 1;

  /** Creates an exception with a message that is fit to show to a user. */
  public KeyFormatException(String message) {
    super(message);
  }
}
