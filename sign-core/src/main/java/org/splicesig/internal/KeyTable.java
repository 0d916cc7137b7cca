package org.splicesig.internal;

import org.splicesig.VerificationException;
import org.splicesig.keys.KeyId;
import org.splicesig.keys.KeyResolver;
import org.splicesig.keys.TrustedKey;

/**
 * Trusted keys in memory, which a verifying queue reads for every verdict instead of caching.
 * Unlike a {@code TrustStore}, it can say that a key's terms are unknown. Thread-safe.
 */
public interface KeyTable extends KeyResolver {
  /**
   * Returns a key, revoked or not, without blocking. Unchanged terms should be the same object.
   *
   * @throws VerificationException a rejection if the signer has no such key, or undecided
   */
  TrustedKey find(String signer, KeyId id) throws VerificationException;
}
