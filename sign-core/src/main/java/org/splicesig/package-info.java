/**
 * Signing in batches with {@link org.splicesig.SignQueue}, and verifying one message alone.
 *
 * <pre>{@code
 * SigningKey key = SigningKey.generate();
 * Message message = Message.of("hello");
 * try (SignQueue queue = SignQueue.create(key)) {
 *   byte[] signature = queue.sign(message).join();
 *   TrustStore trusted = new TrustStore().add("alice", key.publicKey());
 *   new StandaloneVerifier(trusted).verify("alice", message, signature); // Throws if invalid.
 * }
 * }</pre>
 *
 * <p>A <i>head</i> holds the Merkle root of a batch of messages, and its <i>seal</i> is the
 * public-key signature on it. A <i>splice</i> proves that an earlier head and seal are in a later
 * head's history, so that checking the later seal covers both batches.
 */
@NullMarked
package org.splicesig;

import org.jspecify.annotations.NullMarked;
