package org.splicesig.internal.keyfile;

/** One passphrase did not open a file. {@link Passphrase} decides what to try or to say next. */
final class WrongPassphrase extends Exception {
  private static final long serialVersionUID = 1;
}
