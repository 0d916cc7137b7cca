package org.splicesig.verify;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.splicesig.RejectedException;
import org.splicesig.UndecidedException;
import org.splicesig.VerificationException;
import org.splicesig.Verified;
import org.splicesig.internal.Delivery;

/** Accounts for every message from arrival to delivery, and gathers verdicts into deliveries. */
final class VerifyAccounting {
  /** Messages that wait for a verdict. */
  final MessageUsage waiting = new MessageUsage();

  /** Messages whose verdict is on its way to their future. */
  final MessageUsage decided = new MessageUsage();

  private final Map<RejectedException.Reason, Long> rejected =
      new EnumMap<>(RejectedException.Reason.class);
  private final Map<UndecidedException.Reason, Long> undecided =
      new EnumMap<>(UndecidedException.Reason.class);
  private final LongAdder fastPath = new LongAdder();
  private long valid;
  private long cancelled;
  private long checks;
  private Verdicts gathered = new Verdicts();

  void admitted(WaitingHead head, long bytes) {
    head.bytes += bytes;
    waiting.add(1, bytes);
  }

  void withdrawn(WaitingHead head, long bytes) {
    head.bytes -= bytes;
    cancelled++;
    waiting.add(-1, -bytes);
  }

  void discarded(WaitingHead head) {
    waiting.add(-head.live, -head.bytes);
  }

  void accepted(WaitingHead head, Verified verified) {
    gather(new Verdict(head, null, request -> request.accept(verified)));
  }

  void failed(WaitingHead head, VerificationException failure) {
    gather(new Verdict(head, failure, request -> request.fail(failure)));
  }

  private void gather(Verdict verdict) {
    discarded(verdict.head);
    decided.add(verdict.head.live, verdict.head.bytes);
    gathered.list.add(verdict);
  }

  boolean hasVerdicts() {
    return !gathered.list.isEmpty();
  }

  /** Returns the verdicts decided since this was last asked. */
  Delivery takeDelivery() {
    Delivery delivery = gathered;
    gathered = new Verdicts();
    return delivery;
  }

  /** Counts messages that were accepted, or that met the failure if there is one. */
  void count(long messages, @Nullable VerificationException failure) {
    if (failure instanceof RejectedException e) {
      rejected.merge(e.reason(), messages, Long::sum);
    } else if (failure instanceof UndecidedException e) {
      undecided.merge(e.reason(), messages, Long::sum);
    } else {
      valid += messages;
    }
  }

  /** Counts a message that was accepted without the lock. */
  void countShortcut() {
    fastPath.increment();
  }

  void countCheck() {
    checks++;
  }

  VerifyStats stats(long lookups, long remembered) {
    return new VerifyStats(
        valid + fastPath.sum(),
        Map.copyOf(rejected),
        Map.copyOf(undecided),
        cancelled,
        checks,
        lookups,
        waiting.messages + decided.messages,
        waiting.bytes + decided.bytes,
        remembered);
  }

  private record Verdict(
      WaitingHead head,
      @Nullable VerificationException failure,
      Consumer<PendingVerdict> complete) {}

  private final class Verdicts implements Delivery {
    private final List<Verdict> list = new ArrayList<>();

    @Override
    public void release() {
      for (Verdict verdict : list) {
        decided.add(-verdict.head.live, -verdict.head.bytes);
        count(verdict.head.live, verdict.failure);
      }
    }

    @Override
    public void complete() {
      for (Verdict verdict : list) {
        verdict.head.forEachRequest(verdict.complete);
      }
    }
  }
}
