package org.splicesig.threshold.party;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.grpc.Status;
import io.grpc.StatusException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.splicesig.proto.v1.SignHeadResponse;
import org.splicesig.threshold.net.RunMailbox;

/** One coordinator's runs at a party, from admission until their threads finish. Thread-safe. */
final class OpenRuns {
  private static final int MOST = 32;

  /** A request that is being worked on. */
  static final class Ticket {
    final CompletableFuture<SignHeadResponse> answer = new CompletableFuture<>();
    private final CompletableFuture<Void> over = new CompletableFuture<>();
    volatile @Nullable RunMailbox mailbox;
  }

  @GuardedBy("this")
  private final Set<Ticket> open = new LinkedHashSet<>();

  synchronized Ticket admit() throws StatusException {
    if (open.size() == MOST) {
      throw Status.RESOURCE_EXHAUSTED.withDescription("too many runs are open").asException();
    }
    Ticket ticket = new Ticket();
    open.add(ticket);
    return ticket;
  }

  void release(Ticket ticket) {
    synchronized (this) {
      open.remove(ticket);
    }
    ticket.over.complete(null);
  }

  /** Completes when every cancelled run has finished, since such a run may still ban a peer. */
  synchronized CompletableFuture<Void> cancelledRuns() {
    return CompletableFuture.allOf(
        open.stream()
            .filter(each -> each.answer.isCancelled())
            .map(each -> each.over)
            .toArray(CompletableFuture<?>[]::new));
  }

  /** Returns the peers that the oldest run is waiting for. */
  synchronized List<Integer> awaited() {
    return open.stream()
        .map(each -> each.mailbox)
        .filter(Objects::nonNull)
        .findFirst()
        .map(RunMailbox::laggards)
        .orElse(List.of());
  }
}
