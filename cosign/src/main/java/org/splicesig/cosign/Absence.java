package org.splicesig.cosign;

/**
 * Why a witness is missing from a seal. Immutable.
 *
 * @param member the witness's index in the roster
 * @param detail the witness's reason if it refused; printable ASCII, and possibly empty
 * @param reporter the index of the member that saw the failure; 0 is the leader itself
 */
public record Absence(int member, Cause cause, String detail, int reporter) {
  /** How the witness failed. */
  public enum Cause {
    /** It could not be reached, or had no room for the call. */
    UNREACHABLE,
    /** It did not answer in time. */
    SLOW,
    /** It rejected the caller's credentials, or checked the head and would not sign. */
    REFUSED,
    /** It answered with a signature that is not valid, or silently left out its subtree. */
    LYING
  }
}
