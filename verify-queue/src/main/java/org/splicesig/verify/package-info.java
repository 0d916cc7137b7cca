/**
 * Verifies many messages with one public-key check. Start at {@link
 * org.splicesig.verify.VerifyQueue}.
 *
 * <pre>{@code
 * SigningKey key = SigningKey.generate();
 * TrustStore trust = new TrustStore().add("a.example", key.publicKey());
 * try (SignQueue signer = SignQueue.create(key);
 *     VerifyQueue verifier = VerifyQueue.create(trust)) {
 *   Message message = Message.of("hello").withContext("chat/post/v1");
 *   byte[] signature = signer.sign(message).join();
 *   // The future fails unless a.example signed this message under this context.
 *   Verified verified = verifier.verify("a.example", message, signature).join();
 *   System.out.println("signed at " + verified.signedAt());
 * }
 * }</pre>
 */
@NullMarked
package org.splicesig.verify;

import org.jspecify.annotations.NullMarked;
