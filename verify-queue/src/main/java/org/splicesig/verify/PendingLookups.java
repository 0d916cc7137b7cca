package org.splicesig.verify;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.splicesig.internal.Limit;

/**
 * Tracks the key states that are parked, waiting for a look-up, and counts their messages apart
 * from the queue's capacity, so that a slow look-up takes no room from other signers. A key counts
 * as one message until its look-up ends, even if all are cancelled, which bounds the look-ups too.
 *
 * <p>Messages that arrive during a look-up are limited by a quota. Those that were already waiting,
 * called stranded, can no longer be refused, so up to a full queue of them is allowed.
 */
final class PendingLookups {
  private static final class SignerUsage {
    final Set<KeyState> keyStates = new LinkedHashSet<>();
    final MessageUsage usage = new MessageUsage();
  }

  /** What one parked key's messages count for, against the quota and as stranded. */
  static final class Reservation {
    private final SignerUsage signerUsage;
    private final MessageUsage usage = new MessageUsage();
    private final MessageUsage stranded;

    private Reservation(SignerUsage signerUsage, MessageUsage stranded) {
      this.signerUsage = signerUsage;
      this.stranded = stranded;
    }
  }

  private final MessageUsage total = new MessageUsage();
  private final MessageUsage stranded = new MessageUsage();
  private final Limit quota;
  private final Limit limit;
  private final Limit strandedLimit;
  private final Runnable onRoomFreed;
  private final Map<String, SignerUsage> bySigner = new HashMap<>();

  PendingLookups(Limit quota, Limit strandedLimit, Runnable onRoomFreed) {
    this.strandedLimit = strandedLimit;
    this.onRoomFreed = onRoomFreed;
    this.quota = quota;
    limit = new Limit(4 * quota.entries(), 4 * quota.bytes());
  }

  /** Returns how many of the waiting messages take no room in the queue. */
  long messages() {
    return total.messages + Math.min(stranded.messages, strandedLimit.entries());
  }

  long bytes() {
    return total.bytes + Math.min(stranded.bytes, strandedLimit.bytes());
  }

  boolean hasRoom(String signer) {
    SignerUsage signerUsage = bySigner.get(signer);
    return total.isBelow(limit) && (signerUsage == null || signerUsage.usage.isBelow(quota));
  }

  Reservation park(KeyState keyState) {
    SignerUsage signerUsage =
        bySigner.computeIfAbsent(keyState.signer, absent -> new SignerUsage());
    signerUsage.keyStates.add(keyState);
    MessageUsage waiting = keyState.usage();
    if (waiting.messages > 0) {
      stranded.add(waiting.messages, waiting.bytes);
      onRoomFreed.run();
    }
    return new Reservation(signerUsage, waiting);
  }

  void charge(Reservation reservation, long messages, long bytes) {
    reservation.usage.add(messages, bytes);
    reservation.signerUsage.usage.add(messages, bytes);
    total.add(messages, bytes);
  }

  /** Gives back what a cancelled request held. */
  void refund(Reservation reservation, long messages, long bytes) {
    long quotaBytes =
        Math.max(0, Math.min(bytes, reservation.usage.bytes - KeyStateTable.KEY_STATE_BYTES));
    long quotaMessages = Math.max(0, Math.min(messages, reservation.usage.messages - 1));
    charge(reservation, -quotaMessages, -quotaBytes);
    long strandedBytes = Math.min(bytes - quotaBytes, reservation.stranded.bytes);
    long strandedMessages = Math.min(messages - quotaMessages, reservation.stranded.messages);
    reservation.stranded.add(-strandedMessages, -strandedBytes);
    stranded.add(-strandedMessages, -strandedBytes);
  }

  void release(KeyState keyState, Reservation reservation) {
    charge(reservation, -reservation.usage.messages, -reservation.usage.bytes);
    stranded.add(-reservation.stranded.messages, -reservation.stranded.bytes);
    reservation.signerUsage.keyStates.remove(keyState);
    if (reservation.signerUsage.keyStates.isEmpty()) {
      bySigner.remove(keyState.signer);
    }
  }

  List<KeyState> keyStatesOf(String signer) {
    SignerUsage signerUsage = bySigner.get(signer);
    return signerUsage == null ? List.of() : List.copyOf(signerUsage.keyStates);
  }
}
