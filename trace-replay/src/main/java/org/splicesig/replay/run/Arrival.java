package org.splicesig.replay.run;

/**
 * A message as it reaches a server.
 *
 * @param at when it does
 * @param from the server that it claims to come from
 * @param to the server that it reaches
 * @param id the number from which its body is generated
 * @param size its body's bytes
 * @param signature its signature
 * @param neededAt when a reader there is next online, which may be before the arrival
 * @param forged whether it must be rejected
 */
@SuppressWarnings("ArrayRecordComponent") // There are millions, and none is compared.
public record Arrival(
    long at,
    int from,
    int to,
    long id,
    int size,
    byte[] signature,
    long neededAt,
    boolean forged) {}
