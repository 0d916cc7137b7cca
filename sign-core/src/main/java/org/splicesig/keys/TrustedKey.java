package org.splicesig.keys;

import java.time.Instant;
import java.util.Objects;

/**
 * A public key and its <i>terms</i>: its period of validity and whether it is revoked. Immutable.
 *
 * <p>The period is compared with the time that the signer put in a signature, not with the present,
 * so a retired key's signatures stay valid. A thief can backdate, so revoke a stolen key.
 *
 * @param key the public key
 * @param notBefore the earliest signing time accepted
 * @param notAfter the earliest signing time no longer accepted
 * @param revoked whether every signature by this key is rejected, whatever its time
 */
public record TrustedKey(VerifyingKey key, Instant notBefore, Instant notAfter, boolean revoked) {
  private static final Instant NO_END = Instant.ofEpochMilli(Long.MAX_VALUE);

  /**
   * Checks the terms.
   *
   * @throws IllegalArgumentException if the period ends before it begins
   */
  public TrustedKey {
    Objects.requireNonNull(key, "key");
    if (notAfter.isBefore(notBefore)) {
      throw new IllegalArgumentException(
          "notAfter " + notAfter + " is before notBefore " + notBefore);
    }
  }

  /** Trusts a key for all time: from 0 to {@code Long.MAX_VALUE} ms, which stands for no end. */
  public static TrustedKey of(VerifyingKey key) {
    return new TrustedKey(key, Instant.EPOCH, NO_END, false);
  }

  /** Returns these terms with another start. */
  public TrustedKey withNotBefore(Instant time) {
    return new TrustedKey(key, time, notAfter, revoked);
  }

  /** Returns these terms with another end, which retires the key. */
  public TrustedKey withNotAfter(Instant time) {
    return new TrustedKey(key, notBefore, time, revoked);
  }

  /** Returns these terms with the key revoked. */
  public TrustedKey asRevoked() {
    return new TrustedKey(key, notBefore, notAfter, true);
  }

  /** Returns whether {@code notBefore <= time < notAfter}. */
  public boolean covers(Instant time) {
    return !time.isBefore(notBefore) && (time.isBefore(notAfter) || notAfter.equals(NO_END));
  }
}
