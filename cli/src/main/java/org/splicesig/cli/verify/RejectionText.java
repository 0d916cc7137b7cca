package org.splicesig.cli.verify;

import org.splicesig.RejectedException.Reason;
import org.splicesig.cli.io.CompanionKind;
import org.splicesig.internal.digest.TextChange;
import org.splicesig.verify.internal.WindowedVerifier.Rejection;

/** Explains a rejection to the user. */
final class RejectionText {
  private RejectionText() {}

  static String of(Rejection rejection, CompanionKind kind) {
    TextChange change = rejection.change();
    if (change != null) {
      return change.explanation;
    }
    if (rejection.bundled() && rejection.reason() == Reason.MISMATCH) {
      return "a line or the --context is not what was signed, which fails its whole bundle";
    }
    String noun = rejection.bundled() ? "bundle" : kind.noun();
    return switch (rejection.reason()) {
      case MALFORMED -> "the " + noun + " is damaged, or is not a splicesig " + noun;
      case UNSUPPORTED -> "the " + noun + " is of a kind that this release does not know";
      case MISMATCH ->
          kind == CompanionKind.RECEIPT
              ? "the content is not what was timestamped"
              : "the content or the --context is not what was signed";
      case UNKNOWN_KEY -> "the " + noun + " names another key; 'splicesig inspect' shows which";
      case KEY_REVOKED -> "the key is revoked";
      case KEY_NOT_VALID_THEN -> "the key was not valid at the time of signing";
      case BAD_SEAL -> "the key did not make this " + noun;
    };
  }
}
