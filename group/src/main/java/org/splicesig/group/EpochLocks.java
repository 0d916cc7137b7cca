package org.splicesig.group;

import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

/** A lock for each epoch, which takes memory only while it is held. Not reentrant. */
final class EpochLocks {
  private final ConcurrentMap<UUID, CompletableFuture<Boolean>> held = new ConcurrentHashMap<>();

  /** Waits, through interrupts, until no other thread has the epoch. */
  void begin(UUID tree) {
    CompletableFuture<Boolean> ours = new CompletableFuture<>();
    for (CompletableFuture<Boolean> theirs; (theirs = held.putIfAbsent(tree, ours)) != null; ) {
      theirs.join();
    }
  }

  void end(UUID tree) {
    Objects.requireNonNull(held.remove(tree)).complete(true);
  }
}
