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
 * Submits messages for verification and records their verdicts in the same order. It forces the
 * verifier only when 131,072 are pending, which bounds memory and saves checks. Not thread-safe.
 */
final class WindowedVerifier {
  static final int WINDOW = 1 << 17;

  /** Guesses what a message was when it was signed. Called only after a mismatch. */
  interface Guesser {
    List<OriginalGuesser.Guess> guess() throws IOException;
  }

  private record Hint(TextChange change, CompletableFuture<Verified> verdict) {}

  private record Pending(CompletableFuture<Verified> verdict, List<Hint> hints) {}

  private final VerifierPair verifiers;
  private final UnaryOperator<Message> inContext;
  private final VerdictTally verdicts;
  private final Queue<Pending> window = new ArrayDeque<>();

  WindowedVerifier(
      VerifierPair verifiers, UnaryOperator<Message> inContext, VerdictTally verdicts) {
    this.verifiers = verifiers;
    this.inContext = inContext;
    this.verdicts = verdicts;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The window keeps the future.
  void add(Message message, byte[] signature, Guesser guesser) throws IOException {
    add(message, UnaryOperator.identity(), signature, guesser);
  }

  /**
   * Adds a message whose signature covers {@code signed.apply(message)}.
   *
   * @return its verdict, which may be incomplete until {@link #finish}
   */
  CompletableFuture<Verified> add(
      Message message, UnaryOperator<Message> signed, byte[] signature, Guesser guesser)
      throws IOException {
    CompletableFuture<Verified> verdict =
        verifiers
            .verdicts()
            .submit(verifiers.signer(), signed.apply(inContext.apply(message)), signature);
    // A hash mismatch is known on submission, while the guesser can still read the bytes.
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
    for (OriginalGuesser.Guess guess : guesser.guess()) {
      Message original = signed.apply(inContext.apply(guess.message()));
      CompletableFuture<Verified> verdict =
          verifiers.guesses().submit(verifiers.signer(), original, signature);
      if (!verdict.isCompletedExceptionally()) {
        hints.add(new Hint(guess.change(), verdict));
      }
    }
    return hints;
  }

  /** Records the verdict of every pending message, or throws if one cannot be decided. */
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

  private static @Nullable TextChange provenChange(List<Hint> hints) {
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

  /** Returns the failure or null. Avoids join()'s stack trace, which costs more than verifying. */
  private static @Nullable Throwable awaitFailure(CompletableFuture<Verified> verdict) {
    return verdict.handle((verified, failure) -> failure).join();
  }
}
