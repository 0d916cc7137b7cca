package org.splicesig.internal;

import org.splicesig.VerificationException;
import org.splicesig.keys.KeyId;
import org.splicesig.keys.KeyResolver;
import org.splicesig.keys.TrustedKey;

/**
 * Trusted keys in memory, which a verifying queue reads for every verdict instead of caching.
 * Unlike a {@code TrustStore}, it can report that a key's terms are unknown. Thread-safe.
 */
public interface KeyTable extends KeyResolver {
  /**
   * Returns a key, revoked or not, without blocking. It should return the same object for as long
   * as the key's terms are unchanged.
   *
   * @throws VerificationException rejected if the signer has no such key, or undecided if the key's
   *     terms are unknown
   */
  TrustedKey find(String signer, KeyId id) throws VerificationException;
}
