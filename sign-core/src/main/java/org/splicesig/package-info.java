/**
 * Signing in batches with {@link org.splicesig.SignQueue}, and verifying one message or list alone.
 *
 * <pre>{@code
 * SigningKey key = SigningKey.generate();
 * StandaloneVerifier verifier =
 *     new StandaloneVerifier(new TrustStore().add("alice", key.publicKey()));
 * try (SignQueue queue = SignQueue.create(key)) {
 *   Message message = Message.of("hello");
 *   verifier.verify("alice", message, queue.sign(message).join()); // Throws if invalid.
 *
 *   MessageList list = MessageList.of(List.of(new byte[] {1}, new byte[] {2}));
 *   byte[] bundle = queue.signBundle(list).join();
 *   verifier.verifyBundle("alice", list, bundle);
 *   verifier.verify("alice", list.get(1), Bundle.parse(bundle).signatures(list).get(1));
 * }
 * }</pre>
 *
 * <p>A <i>head</i> holds the Merkle root of a batch of messages, and its <i>seal</i> is the
 * public-key signature on it. A <i>splice</i> proves that an earlier head and seal are in a later
 * head's history, so that checking the later seal covers both batches. A <i>bundle</i> proves a
 * whole list of messages, and can be expanded into a signature for each.
 */
@NullMarked
package org.splicesig;

import org.jspecify.annotations.NullMarked;
