package org.splicesig.verify;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.splicesig.Message;
import org.splicesig.MessageList;
import org.splicesig.RejectedException;
import org.splicesig.UndecidedException;
import org.splicesig.Verified;
import org.splicesig.VerifiedBundle;
import org.splicesig.internal.Require;

/**
 * Verifies messages, sharing public-key checks between them. A submitted message may be left
 * waiting so that it can share a check. To <i>force</i> it is to ask for its verdict now.
 * Thread-safe.
 *
 * <p>Each future completes exactly once. It succeeds only if the named signer signed the message.
 * It fails with {@link RejectedException} as a verdict, and with {@link UndecidedException} when no
 * verdict was reached. Futures complete in no set order, and cancelling one affects no other.
 *
 * <p>The array of a signature or bundle is read only during the call. A signer's name or a tag of
 * over 1,024 characters, or over 65,536 tags, throws {@link IllegalArgumentException}.
 */
@SuppressWarnings("exports") // Callers do not need the Error Prone annotation.
public interface Verifier extends AutoCloseable {
  /**
   * Submits a message and forces it.
   *
   * @param signer who the caller expects to have signed, by the key resolver's name for them
   */
  CompletableFuture<Verified> verify(String signer, Message message, byte[] signature);

  /**
   * Submits a message whose verdict is not needed yet. The longer it waits, the likelier that a
   * later message's check decides it too.
   *
   * @param tags names by which to {@linkplain #forceTag force} it, such as its readers
   */
  CompletableFuture<Verified> submit(
      String signer, Message message, byte[] signature, String... tags);

  /**
   * Submits a whole backlog, in any order, and only then forces it, so that it takes the fewest
   * checks that its splices allow.
   *
   * @return a future for each item, in the backlog's order
   */
  List<CompletableFuture<Verified>> verifyAll(List<SignedMessage> backlog);

  /**
   * Submits a list with its bundle, and forces it. The future succeeds only if the named signer
   * signed every message. A rejection gives the {@linkplain RejectedException#range range} of the
   * earliest part that failed.
   */
  default CompletableFuture<VerifiedBundle> verifyBundle(
      String signer, MessageList messages, byte[] bundle) {
    CompletableFuture<VerifiedBundle> verdict = submitBundle(signer, messages, bundle);
    forceBundle(verdict);
    return verdict;
  }

  /**
   * Submits a list whose verdict is not needed yet, as {@link #submit} does a message.
   *
   * <p>The default checks the bundle's hashes on the caller's thread, and has one signature of each
   * part verified at once. It reads no key again, so a revocation made after this call begins may
   * miss a part that already has its verdict.
   */
  default CompletableFuture<VerifiedBundle> submitBundle(
      String signer, MessageList messages, byte[] bundle, String... tags) {
    return PartByPart.verify(this, Require.name("a signer's name", signer), messages, bundle, tags);
  }

  /**
   * Does for a submitted bundle what {@link #force} does for a message. The default does nothing,
   * since the default {@link #submitBundle} defers nothing.
   */
  default void forceBundle(CompletableFuture<VerifiedBundle> submitted) {}

  /**
   * Asks for a submitted message's verdict now, without waiting for it. Does nothing if the future
   * is done.
   *
   * @throws IllegalArgumentException for a future that this verifier did not itself return
   */
  void force(CompletableFuture<Verified> submitted);

  /**
   * Forces every message that is waiting under a tag. Messages submitted later are not affected.
   *
   * @return a future that completes once the futures of all messages submitted so far under the tag
   *     are complete and their synchronous callbacks have run. It never fails, whatever the
   *     verdicts.
   */
  @CanIgnoreReturnValue
  CompletableFuture<Void> forceTag(String tag);

  /**
   * Forces every message that is waiting.
   *
   * @return completes as for {@link #forceTag}
   */
  @CanIgnoreReturnValue
  CompletableFuture<Void> forceAll();

  /** Stops accepting messages, forces those waiting, and returns when each future is complete. */
  @Override
  void close();
}
