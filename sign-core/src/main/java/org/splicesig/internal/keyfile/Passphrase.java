package org.splicesig.internal.keyfile;

import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.keys.KeyFormatException;

/** Asks for one file's passphrase when it is first needed. Closing wipes it. */
final class Passphrase implements AutoCloseable {
  /** Opens something with the keys of one passphrase. */
  interface Attempt<T> {
    T open(Kdf kdf) throws KeyFormatException, WrongPassphrase;
  }

  /** Wraps the supplier's own exception, so that it is not reported as damage to the file. */
  static final class SupplierFailed extends RuntimeException {
    private static final long serialVersionUID = 1;

    final RuntimeException failure;

    SupplierFailed(RuntimeException failure) {
      this.failure = failure;
    }
  }

  private final Supplier<char @Nullable []> supplier;
  private final KdfBudget budget;
  private char @Nullable [] answer;

  Passphrase(Supplier<char @Nullable []> supplier, KdfBudget budget) {
    this.supplier = supplier;
    this.budget = budget;
  }

  /** Tries the user's passphrase on what {@code found} describes. */
  <T> T open(String found, Attempt<T> attempt) throws KeyFormatException {
    char[] passphrase = ask();
    if (passphrase == null) {
      throw new KeyFormatException("found " + found + ", but no passphrase was given");
    }
    try (Kdf kdf = new Kdf(passphrase, budget)) {
      return attempt.open(kdf);
    } catch (WrongPassphrase e) {
      throw new KeyFormatException("wrong passphrase for " + found + " (or the file is damaged)");
    }
  }

  /** Tries both PKCS#12 encodings of the empty passphrase before asking the user. */
  <T> T openPerhapsUnprotected(String found, Attempt<T> attempt) throws KeyFormatException {
    try {
      return attempt.open(new Kdf(new char[0], budget));
    } catch (WrongPassphrase notEmpty) {
      try {
        return attempt.open(Kdf.absent(budget));
      } catch (WrongPassphrase notAbsent) {
        return open(found, attempt);
      }
    }
  }

  @Override
  public void close() {
    if (answer != null) {
      Arrays.fill(answer, '\0');
    }
  }

  /** A null answer ends the reading, so the supplier is never asked twice. */
  private char @Nullable [] ask() {
    if (answer == null) {
      try {
        answer = supplier.get();
      } catch (RuntimeException e) {
        throw new SupplierFailed(e);
      }
    }
    return answer;
  }
}
