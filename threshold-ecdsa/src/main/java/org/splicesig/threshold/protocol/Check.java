package org.splicesig.threshold.protocol;

/** Every reason for which a run can end early. */
public enum Check {
  // Any run.
  MALFORMED("a message has a wrong length or an invalid value"),
  TWO_FRAMES("two different messages came for one round"),
  NOTICE("a peer gave up"),

  // Key generation.
  BASE_OT("a base OT's message is invalid"),
  ECHO("the parties saw different commitments"),
  DEGREE("a polynomial does not have exactly as many valid points as the threshold"),
  OPENING("a commitment to a polynomial or a share does not open"),
  SHARE("a share is not on its polynomial"),
  KEY_AT_INFINITY("the public key is infinity"),
  CONFIRMATION("two parties hold different state"),

  // Before signing, and throughout.
  SIGNERS("the signers are not a sorted set of the threshold's size that holds this party"),
  REPEATED("the run's id has been used"),
  BANNED("a signer is banned"),
  BANS_UNSAVED("its bans could not be stored, so this party no longer signs"),
  CHECK_CRASHED("a check crashed, so this party no longer signs until it is restarted"),

  // Signing's public checks, 2 to 5.
  VIEW("the signers saw different commitments"),
  NONCE_OPENING("a nonce's commitment does not open"),
  KEY_SUM("the signers' keys do not add up to the group's"),
  NONCE_SUM("the signers' nonces add up to an unusable one"),

  // The secret checks, E and 6 to 8. They share one message, so a peer cannot tell which failed.
  EXTENSION(Check.CHEATED),
  MULTIPLICATION(Check.CHEATED),
  NONCE_INPUT(Check.CHEATED),
  KEY_INPUT(Check.CHEATED),

  // Assembly, 1 to 4.
  FRAGMENT_NONCES("the fragments have different nonces"),
  FRAGMENT_ZERO("the fragments add up to zero"),
  FRAGMENT_EQUATION("the fragments do not make a signature"),
  FRAGMENT_VERIFIER("the signature does not verify");

  private static final String CHEATED = "a peer cheated, and is now banned";

  final String words;

  Check(String words) {
    this.words = words;
  }

  /** Aborts unless {@code holds}. Use it only for checks on public data: it bans nobody. */
  void require(boolean holds, int peer) throws ProtocolAbortException {
    if (!holds) {
      throw new ProtocolAbortException(this, peer);
    }
  }

  boolean bans() {
    return words.equals(CHEATED);
  }
}
