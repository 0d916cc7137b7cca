/**
 * Keys and key files, the sealers that sign each batch, and the keys that a verifier trusts.
 *
 * <pre>{@code
 * SigningKey key = SigningKey.generate(Algorithm.ED25519);
 * KeyFiles.write(key, Path.of("alice.key"));
 * KeyFiles.write(key.publicKey(), Path.of("alice.pub"));
 *
 * VerifyingKey published = KeyFiles.readVerifyingKey(Path.of("alice.pub"));
 * TrustStore trusted = new TrustStore().add("alice", published);
 * }</pre>
 */
@NullMarked
package org.splicesig.keys;

import org.jspecify.annotations.NullMarked;
