package org.splicesig.internal;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.splicesig.Head;
import org.splicesig.UndecidedException;
import org.splicesig.keys.KeyId;
import org.splicesig.keys.VerifyingKey;
import org.splicesig.tree.TreeHasher;

/** A well-formed head with its seal, not yet checked against any key. Immutable. */
public final class Entry {
  final byte[] head;
  final byte[] seal;
  private final EntryId id;
  private final KeyId keyId;
  private final Instant time;
  private final @Nullable EntryId previous;

  /** Keeps both arrays without copying them. {@code bytes} is the head's encoding. */
  public Entry(Head head, byte[] bytes, byte[] seal, TreeHasher hasher) {
    this.head = bytes;
    this.seal = seal;
    id = EntryId.of(Format.entryId(this.head, seal, hasher));
    keyId = head.keyId();
    time = head.time();
    Head.History history = head.history().orElse(null);
    EntryId named = history == null ? null : EntryId.of(history.previousEntryId());
    previous = named == null || named.isZero() ? null : named;
  }

  public EntryId id() {
    return id;
  }

  public KeyId keyId() {
    return keyId;
  }

  public Instant time() {
    return time;
  }

  /** Returns the entry that the head itself vouches for, if any. */
  public @Nullable EntryId previous() {
    return previous;
  }

  public int bytes() {
    return head.length + seal.length;
  }

  /** Makes the public-key check. */
  public boolean sealedBy(VerifyingKey key) throws UndecidedException {
    try {
      return key.verifySeal(Format.sealedData(head), seal.clone());
    } catch (Throwable e) { // A plug-in or native library may throw anything. That is no verdict.
      throw new UndecidedException(
          UndecidedException.Reason.UNAVAILABLE, "the " + key + " could not check a seal", e);
    }
  }
}
