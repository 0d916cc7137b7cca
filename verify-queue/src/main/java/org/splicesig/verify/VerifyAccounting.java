package org.splicesig.verify;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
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
  /** Messages that wait for a verdict, which for a bundle is the verdict on all its parts. */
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

  /** Bundles that have a part with a new verdict. One may be listed several times. */
  private final Queue<PendingBundle> changedBundles = new ArrayDeque<>();

  void admitted(WaitingHead head, int messages, long bytes) {
    head.messages += messages;
    head.bytes += bytes;
    waiting.add(messages, bytes);
  }

  void withdrawn(WaitingHead head, int messages, long bytes) {
    head.messages -= messages;
    head.bytes -= bytes;
    waiting.add(-messages, -bytes);
  }

  void cancelled(int messages) {
    cancelled += messages;
  }

  void discarded(WaitingHead head) {
    waiting.add(-head.messages, -head.bytes);
  }

  void accepted(WaitingHead head, Verified verified) {
    gather(head, verified, null, request -> request.accept(verified));
  }

  void failed(WaitingHead head, VerificationException failure) {
    gather(head, null, failure, request -> request.fail(failure));
  }

  private void gather(
      WaitingHead head,
      @Nullable Verified verified,
      @Nullable VerificationException failure,
      Consumer<PendingVerdict> complete) {
    discarded(head);
    if (head.parts > 0) {
      head.forEachRequest(
          request -> {
            if (request instanceof PendingPart part) {
              part.record(verified, failure);
              changedBundles.add(part.bundle);
            }
          });
    }
    int singles = head.live - head.parts;
    gather(new Verdict(singles, head.bytes, failure, () -> head.forEachRequest(complete)));
  }

  @Nullable PendingBundle takeChangedBundle() {
    return changedBundles.poll();
  }

  void bundleDecided(PendingBundle bundle) {
    gather(new Verdict(bundle.messages, bundle.bytes, bundle.failure, bundle::settle));
  }

  private void gather(Verdict verdict) {
    decided.add(verdict.messages, verdict.bytes);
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
    if (messages == 0) {
      return; // A reason with no messages stays absent from the statistics.
    }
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
      long messages, long bytes, @Nullable VerificationException failure, Runnable complete) {}

  private final class Verdicts implements Delivery {
    private final List<Verdict> list = new ArrayList<>();

    @Override
    public void release() {
      for (Verdict verdict : list) {
        decided.add(-verdict.messages, -verdict.bytes);
        count(verdict.messages, verdict.failure);
      }
    }

    @Override
    public void complete() {
      for (Verdict verdict : list) {
        verdict.complete.run();
      }
    }
  }
}
