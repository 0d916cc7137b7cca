package org.splicesig;

import java.time.Instant;
import org.splicesig.keys.KeyId;

/**
 * A message's signature is valid. This says nothing of whether it has been seen before.
 *
 * @param signer who signed, as the verifier's caller named them
 * @param keyId which of their keys signed
 * @param signedAt when, by the signer's own clock, to the millisecond
 */
public record Verified(String signer, KeyId keyId, Instant signedAt) {}
