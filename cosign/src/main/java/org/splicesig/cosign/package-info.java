/**
 * Witness groups, in which an authority and a threshold of witnesses sign every batch together.
 *
 * <pre>{@code
 * Roster roster = Roster.read(Path.of("group.roster"));
 * WitnessKey key = WitnessKey.read(Path.of("authority.key"), () -> null); // No passphrase.
 * try (WitnessGroup group = WitnessGroup.builder(roster, key).build();
 *     Signer signer = SignQueue.create(group)) {
 *   byte[] signature = signer.sign(Message.of("hello")).join();
 * }
 * }</pre>
 *
 * <p>{@link Roster} is the group's public key. {@link WitnessGroup} seals batches by calling each
 * running {@link Witness}. {@link TimestampClient} gets a timestamp {@link Receipt} from a group.
 */
@NullMarked
package org.splicesig.cosign;

import org.jspecify.annotations.NullMarked;
