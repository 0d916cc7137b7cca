package org.splicesig;

import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A verdict: this signature does not show that this signer signed this message. */
public final class RejectedException extends VerificationException {
  private static final long serialVersionUID = 1;

  /** The first check that failed; {@code docs/format.md} gives their order. */
  public enum Reason {
    /** The bytes are not a well-formed signature or bundle. */
    MALFORMED,
    /** The signature is of a kind that this release does not know. */
    UNSUPPORTED,
    /** The message or context is not the one signed, or a hash in the signature was changed. */
    MISMATCH,
    /** The expected signer has no key with the signature's key id. */
    UNKNOWN_KEY,
    /** The key is revoked. */
    KEY_REVOKED,
    /** The signing time is outside the key's period of validity. */
    KEY_NOT_VALID_THEN,
    /** The public-key check failed. */
    BAD_SEAL;

    /** Returns the name used in output and in the format's vectors, such as {@code bad-seal}. */
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  private final Reason reason;
  private final @Nullable MessageRange range;

  /** Creates a rejection, with a detail for people to read. */
  public RejectedException(Reason reason, String detail) {
    super(reason + ": " + detail, null);
    this.reason = reason;
    range = null;
  }

  /** Creates the rejection of a list, because some of its messages met another rejection. */
  public RejectedException(RejectedException ofRange, MessageRange range) {
    super(ofRange.getMessage() + " (" + range + ")", null);
    reason = ofRange.reason;
    this.range = Objects.requireNonNull(range, "range");
  }

  /**
   * Returns which messages of a list had this reason: those of the bundle's earliest failing part,
   * or all of them if the bundle cannot be read or covers another number. The other messages are
   * not accepted either. It is empty if no list was given.
   */
  public Optional<MessageRange> range() {
    return Optional.ofNullable(range);
  }

  /** Returns why the message was rejected. */
  public Reason reason() {
    return reason;
  }
}
