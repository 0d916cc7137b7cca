package org.splicesig;

import java.time.Instant;
import org.splicesig.keys.KeyId;

/**
 * The result for a valid signature. It does not detect a message that is replayed.
 *
 * @param signer who signed, as the verifier's caller named them
 * @param keyId which of their keys signed
 * @param signedAt the signing time, by the signer's own clock, to the millisecond
 * @param sealChecked whether this signature's own seal was checked, so that it is known to verify
 *     alone. Otherwise a later signature vouched for it, and it verifies alone unless the signer is
 *     dishonest or faulty.
 */
public record Verified(String signer, KeyId keyId, Instant signedAt, boolean sealChecked) {
  /** Creates a result that does not claim that the signature's own seal was checked. */
  public Verified(String signer, KeyId keyId, Instant signedAt) {
    this(signer, keyId, signedAt, false);
  }
}
