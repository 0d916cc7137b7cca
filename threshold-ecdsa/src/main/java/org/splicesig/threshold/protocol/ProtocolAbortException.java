package org.splicesig.threshold.protocol;

import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A run has ended without a result. The message holds no secret, and names any peer at fault. */
public final class ProtocolAbortException extends Exception {
  public static final int NOBODY = 0;

  private static final long serialVersionUID = 1;

  private final Check check;
  private final int peer;

  ProtocolAbortException(Check check, int peer) {
    this(check, peer, null);
  }

  ProtocolAbortException(Check check, int peer, @Nullable Throwable cause) {
    super(check.words + (peer == NOBODY ? "" : " (party " + peer + ")"), cause, false, false);
    this.check = check;
    this.peer = peer;
  }

  /** Returns the failed check. Keep it local: a peer must not learn which secret check failed. */
  public Check check() {
    return check;
  }

  /** Returns the message, with the peer's name in place of its number. */
  public String describe(IntFunction<String> names) {
    return check.words + (peer == NOBODY ? "" : " (" + names.apply(peer) + ")");
  }

  /** Returns the party at fault or the sender of a notice, or else {@link #NOBODY}. */
  public int peer() {
    return peer;
  }

  /**
   * Returns whether {@link #peer} is banned, by this run or an earlier one. Never retry with it.
   */
  public boolean isBan() {
    return check.bans() || check == Check.BANNED || (check == Check.BANS_UNSAVED && peer != NOBODY);
  }
}
