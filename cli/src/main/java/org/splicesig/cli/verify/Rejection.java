package org.splicesig.cli.verify;

import org.jspecify.annotations.Nullable;
import org.splicesig.RejectedException.Reason;
import org.splicesig.cli.io.CompanionKind;
import org.splicesig.internal.digest.TextChange;

/**
 * Why a message was rejected.
 *
 * @param reason the verifier's reason
 * @param change if not null, the message verified once this change was undone
 */
record Rejection(Reason reason, @Nullable TextChange change) {
  String explanation(CompanionKind kind) {
    if (change != null) {
      return change.explanation;
    }
    String noun = kind.noun();
    return switch (reason) {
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
