package org.splicesig.verify.internal;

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
import org.splicesig.internal.digest.OriginalGuesser;
import org.splicesig.internal.digest.TextChange;
import org.splicesig.verify.Verifier;

/**
 * Submits messages for verification and records their verdicts in the same order. It forces the
 * verifier only when 131,072 are pending, which bounds memory and saves checks. Not thread-safe.
 */
public final class WindowedVerifier {
  public static final int WINDOW = 1 << 17;

  /** Guesses what a message was when it was signed. Called only after a mismatch. */
  public interface Guesser {
    List<OriginalGuesser.Guess> guess() throws IOException;
  }

  /** Takes the verdicts, in the order in which their messages were added. */
  public interface Listener {
    void valid(Verified verified) throws IOException;

    /** If {@code change} is not null, the message verified once that change was undone. */
    void rejected(Reason reason, @Nullable TextChange change) throws IOException;

    /** Returns the exception that ends the run when a message gets no verdict. */
    IOException undecided(Throwable failure);
  }

  private record Hint(TextChange change, CompletableFuture<Verified> verdict) {}

  private record Pending(CompletableFuture<Verified> verdict, List<Hint> hints) {}

  private final String signer;
  private final Verifier verifier;
  private final Verifier guessVerifier;
  private final UnaryOperator<Message> inContext;
  private final Listener verdicts;
  private final Queue<Pending> window = new ArrayDeque<>();

  /** Guesses go to a verifier of their own, so that they affect no verdict or count. */
  public WindowedVerifier(
      String signer,
      Verifier verifier,
      Verifier guessVerifier,
      UnaryOperator<Message> inContext,
      Listener verdicts) {
    this.signer = signer;
    this.verifier = verifier;
    this.guessVerifier = guessVerifier;
    this.inContext = inContext;
    this.verdicts = verdicts;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The window keeps the future.
  public void add(Message message, byte[] signature, Guesser guesser) throws IOException {
    add(message, UnaryOperator.identity(), signature, guesser);
  }

  /**
   * Adds a message whose signature covers {@code signed.apply(message)}.
   *
   * @return its verdict, which may be incomplete until {@link #finish}
   */
  public CompletableFuture<Verified> add(
      Message message, UnaryOperator<Message> signed, byte[] signature, Guesser guesser)
      throws IOException {
    CompletableFuture<Verified> verdict =
        verifier.submit(signer, signed.apply(inContext.apply(message)), signature);
    // A hash mismatch is known on submission, while the guesser can still read the bytes.
    queue(verdict, isMismatch(verdict) ? hints(guesser, signed, signature) : List.of());
    return verdict;
  }

  /** Adds a message that was rejected before any verifier saw it. */
  public void reject(RejectedException rejection) throws IOException {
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
      CompletableFuture<Verified> verdict = guessVerifier.submit(signer, original, signature);
      if (!verdict.isCompletedExceptionally()) {
        hints.add(new Hint(guess.change(), verdict));
      }
    }
    return hints;
  }

  /** Records the verdict of every pending message, or throws if one cannot be decided. */
  public void finish() throws IOException {
    verifier.forceAll();
    guessVerifier.forceAll();
    for (Pending next; (next = window.poll()) != null; ) {
      Throwable failure = awaitFailure(next.verdict);
      if (failure == null) {
        verdicts.valid(next.verdict.join());
      } else if (failure instanceof RejectedException e) {
        verdicts.rejected(e.reason(), provenChange(next.hints));
      } else {
        throw verdicts.undecided(failure);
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
