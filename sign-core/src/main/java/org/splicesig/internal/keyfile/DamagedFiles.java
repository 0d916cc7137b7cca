package org.splicesig.internal.keyfile;

import java.io.IOException;
import org.splicesig.keys.KeyFormatException;

/** Reports a parser's failure as a damaged file, without its message, which may quote a secret. */
final class DamagedFiles {
  interface Reading {
    void run() throws IOException;
  }

  private DamagedFiles() {}

  /** Runs {@code reading}, which parses the form that {@code found} names. */
  static void guard(String found, Reading reading) throws KeyFormatException {
    try {
      reading.run();
    } catch (KeyFormatException | Passphrase.SupplierFailed e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw in(found);
    }
  }

  static KeyFormatException in(String found) {
    return new KeyFormatException(
        "found "
            + found
            + " that is damaged or cut short\nCopy or export it again, whole and unedited");
  }
}
