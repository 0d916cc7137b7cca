package org.splicesig.cli.verify;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.splicesig.Message;
import org.splicesig.RejectedException;
import org.splicesig.RejectedException.Reason;
import org.splicesig.Verified;
import org.splicesig.cli.io.CommandException;

/**
 * Takes messages in order and reports their verdicts in that order. It forces only when a whole
 * window waits, which keeps both the checks and the memory small. For one thread.
 */
final class Checker {
  static final int WINDOW = 1 << 17;

  /** Gives what a message may have been when it was signed. Asked only after a mismatch. */
  interface Guesser {
    List<Originals.Guess> guess() throws IOException;
  }

  private record Hint(Change change, CompletableFuture<Verified> verdict) {}

  private record Pending(CompletableFuture<Verified> verdict, List<Hint> hints) {}

  private final Verifiers verifiers;
  private final UnaryOperator<Message> inContext;
  private final Verdicts verdicts;
  private final Queue<Pending> window = new ArrayDeque<>();

  Checker(Verifiers verifiers, UnaryOperator<Message> inContext, Verdicts verdicts) {
    this.verifiers = verifiers;
    this.inContext = inContext;
    this.verdicts = verdicts;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It is in the window.
  void add(Message message, byte[] signature, Guesser guesser) throws IOException {
    add(message, UnaryOperator.identity(), signature, guesser);
  }

  /**
   * Adds a message whose signature covers what {@code signed} makes of it.
   *
   * @return its verdict, which is certain to be complete only after {@link #finish}
   */
  CompletableFuture<Verified> add(
      Message message, UnaryOperator<Message> signed, byte[] signature, Guesser guesser)
      throws IOException {
    CompletableFuture<Verified> verdict =
        verifiers
            .verdicts()
            .submit(verifiers.signer(), signed.apply(inContext.apply(message)), signature);
    // A queue checks hashes as a message is submitted, while its bytes are still at hand.
    queue(verdict, isMismatch(verdict) ? hints(guesser, signed, signature) : List.of());
    return verdict;
  }

  /** Adds a message that was rejected before any verifier saw it. */
  void reject(RejectedException rejection) throws IOException {
    queue(CompletableFuture.failedFuture(rejection), List.of());
  }

  private void queue(CompletableFuture<Verified> verdict, List<Hint> hints) throws IOException {
    window.add(new Pending(verdict, hints));
    if (window.size() == WINDOW) {
      finish();
    }
  }

  private List<Hint> hints(Guesser guesser, UnaryOperator<Message> signed, byte[] signature)
      throws IOException {
    List<Hint> hints = new ArrayList<>(1);
    for (Originals.Guess guess : guesser.guess()) {
      Message original = signed.apply(inContext.apply(guess.message()));
      CompletableFuture<Verified> verdict =
          verifiers.guesses().submit(verifiers.signer(), original, signature);
      if (!verdict.isCompletedExceptionally()) {
        hints.add(new Hint(guess.change(), verdict));
      }
    }
    return hints;
  }

  /** Reports on every message added so far, or fails if one cannot be decided. */
  void finish() throws IOException {
    verifiers.verdicts().forceAll();
    verifiers.guesses().forceAll();
    for (Pending next; (next = window.poll()) != null; ) {
      Throwable failure = awaitFailure(next.verdict);
      if (failure == null) {
        verdicts.valid(next.verdict.join());
      } else if (failure instanceof RejectedException e) {
        verdicts.rejected(new Rejection(e.reason(), provenChange(next.hints)));
      } else {
        throw CommandException.of(failure);
      }
    }
  }

  private static @Nullable Change provenChange(List<Hint> hints) {
    for (Hint hint : hints) {
      if (awaitFailure(hint.verdict) == null) {
        return hint.change;
      }
    }
    return null;
  }

  private static boolean isMismatch(CompletableFuture<Verified> verdict) {
    return verdict.isCompletedExceptionally()
        && awaitFailure(verdict) instanceof RejectedException e
        && e.reason() == Reason.MISMATCH;
  }

  /** Joining a failed future would build a stack trace, which costs more than verifying does. */
  private static @Nullable Throwable awaitFailure(CompletableFuture<Verified> verdict) {
    return verdict.handle((verified, failure) -> failure).join();
  }
}
