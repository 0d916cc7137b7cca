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
import org.splicesig.MessageList;
import org.splicesig.RejectedException;
import org.splicesig.RejectedException.Reason;
import org.splicesig.Verified;
import org.splicesig.VerifiedBundle;
import org.splicesig.internal.digest.OriginalGuesser;
import org.splicesig.internal.digest.TextChange;
import org.splicesig.verify.Verifier;

/**
 * Submits messages and bundles for verification, and records their verdicts in the same order. It
 * forces the verifier only when 131,072 messages are pending, which bounds memory and saves checks.
 * Not thread-safe.
 */
public final class WindowedVerifier {
  public static final int WINDOW = 1 << 17;

  /** Guesses what a message was when it was signed. Called only after a mismatch. */
  public interface Guesser {
    List<OriginalGuesser.Guess> guess() throws IOException;
  }

  /** Guesses what a bundle's messages were when they were signed. Called only after a mismatch. */
  public interface ListGuesser {
    List<TextChange> changes();

    /** Returns the messages with one of those changes undone. */
    MessageList undo(TextChange change);
  }

  /**
   * Why messages were rejected.
   *
   * @param reason the verifier's reason
   * @param change if not null, they verified once this change was undone
   * @param bundled whether the verdict is a whole bundle's
   */
  public record Rejection(Reason reason, @Nullable TextChange change, boolean bundled) {}

  /**
   * Takes the verdicts on one or more messages at a time, in the order in which they were added.
   */
  public interface Listener {
    void valid(Verified verified, int messages) throws IOException;

    void rejected(Rejection rejection, int messages) throws IOException;

    /** Returns the exception that ends the run when a message gets no verdict. */
    IOException undecided(Throwable failure);
  }

  private record Hint(TextChange change, CompletableFuture<?> verdict) {}

  /**
   * The verdict's value is a {@link VerifiedBundle} if {@code bundled}, else a {@link Verified}.
   */
  private record Pending(
      CompletableFuture<?> verdict, int messages, boolean bundled, List<Hint> hints) {}

  private final String signer;
  private final Verifier verifier;
  private final Verifier guessVerifier;
  private final byte[] context;
  private final Listener verdicts;
  private final Queue<Pending> window = new ArrayDeque<>();
  private int pendingMessages;

  /** Guesses go to a verifier of their own, so that they affect no verdict or count. */
  public WindowedVerifier(
      String signer, Verifier verifier, Verifier guessVerifier, byte[] context, Listener verdicts) {
    this.signer = signer;
    this.verifier = verifier;
    this.guessVerifier = guessVerifier;
    this.context = context;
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
        verifier.submit(signer, signed.apply(inContext(message)), signature);
    // A hash mismatch is known on submission, while the guesser can still read the bytes.
    List<Hint> hints = isMismatch(verdict) ? hints(guesser, signed, signature) : List.of();
    queue(new Pending(verdict, 1, false, hints));
    return verdict;
  }

  private Message inContext(Message message) {
    return context.length == 0 ? message : message.withContext(context);
  }

  /** Adds the messages of a bundle. If it is rejected, they all are, with its reason. */
  public void add(MessageList messages, byte[] bundle, ListGuesser guesser) throws IOException {
    CompletableFuture<?> verdict =
        verifier.submitBundle(signer, messages.withContext(context), bundle);
    List<Hint> hints = isMismatch(verdict) ? hints(guesser, bundle) : List.of();
    queue(new Pending(verdict, messages.size(), true, hints));
  }

  /** Adds a message that was rejected before any verifier saw it. */
  public void reject(RejectedException rejection) throws IOException {
    queue(new Pending(CompletableFuture.failedFuture(rejection), 1, false, List.of()));
  }

  private void queue(Pending pending) throws IOException {
    window.add(pending);
    pendingMessages += pending.messages;
    if (pendingMessages >= WINDOW) {
      finish();
    }
  }

  private List<Hint> hints(Guesser guesser, UnaryOperator<Message> signed, byte[] signature)
      throws IOException {
    List<Hint> hints = new ArrayList<>(1);
    for (OriginalGuesser.Guess guess : guesser.guess()) {
      Message original = signed.apply(inContext(guess.message()));
      CompletableFuture<Verified> verdict = guessVerifier.submit(signer, original, signature);
      if (!verdict.isCompletedExceptionally()) {
        hints.add(new Hint(guess.change(), verdict));
      }
    }
    return hints;
  }

  private List<Hint> hints(ListGuesser guesser, byte[] bundle) {
    for (TextChange change : guesser.changes()) {
      CompletableFuture<?> verdict =
          guessVerifier.submitBundle(signer, guesser.undo(change).withContext(context), bundle);
      if (!isMismatch(verdict)) {
        return List.of(new Hint(change, verdict)); // No other list can have the same hashes.
      }
    }
    return List.of();
  }

  /** Records the verdict of every pending message, or throws if one cannot be decided. */
  public void finish() throws IOException {
    verifier.forceAll();
    guessVerifier.forceAll();
    for (Pending next; (next = window.poll()) != null; ) {
      Throwable failure = awaitFailure(next.verdict);
      if (failure == null) {
        recordValid(next.verdict.join());
      } else if (failure instanceof RejectedException e) {
        verdicts.rejected(
            new Rejection(e.reason(), provenChange(next.hints), next.bundled), next.messages);
      } else {
        throw verdicts.undecided(failure);
      }
    }
    pendingMessages = 0;
  }

  private void recordValid(Object verified) throws IOException {
    if (verified instanceof VerifiedBundle bundle) {
      for (VerifiedBundle.Part part : bundle.parts()) {
        verdicts.valid(part.verified(), part.range().size());
      }
    } else {
      verdicts.valid((Verified) verified, 1);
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

  private static boolean isMismatch(CompletableFuture<?> verdict) {
    return verdict.isCompletedExceptionally()
        && awaitFailure(verdict) instanceof RejectedException e
        && e.reason() == Reason.MISMATCH;
  }

  /** Returns the failure or null. Avoids join()'s stack trace, which costs more than verifying. */
  private static @Nullable Throwable awaitFailure(CompletableFuture<?> verdict) {
    return verdict.handle((verified, failure) -> failure).join();
  }
}
