/**
 * Seals batches with an ECDSA key that no machine holds. Experimental and unaudited, and not
 * constant-time: see {@code docs/threshold.md}.
 *
 * <p>Each party runs a {@link org.splicesig.threshold.Ceremony} once to make its share, and then
 * serves as a {@link org.splicesig.threshold.ThresholdParty}. A coordinator signs through them:
 *
 * <pre>{@code
 * ThresholdRoster roster = ThresholdRoster.read(Path.of("group.roster"));
 * ThresholdIdentity identity = ThresholdIdentity.read(Path.of("service.key"), () -> null);
 * VerifyingKey key = KeyFiles.readVerifyingKey(Path.of("group.pub"));
 * try (ThresholdGroup group = ThresholdGroup.builder(roster, identity, key).build();
 *     Signer signer = SignQueue.create(group)) {
 *   byte[] signature = signer.sign(Message.of("hello")).join();
 * }
 * }</pre>
 */
@NullMarked
package org.splicesig.threshold;

import org.jspecify.annotations.NullMarked;
