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
 *
 *   // A list has one bundle, and one future, which fails unless every message was signed.
 *   MessageList list =
 *       MessageList.of(List.of(new byte[] {1}, new byte[] {2})).withContext("chat/post/v1");
 *   byte[] bundle = signer.signBundle(list).join();
 *   VerifiedBundle all = verifier.verifyBundle("a.example", list, bundle).join();
 *   System.out.println("the second was signed at " + all.get(1).signedAt());
 * }
 * }</pre>
 */
@NullMarked
package org.splicesig.verify;

import org.jspecify.annotations.NullMarked;
