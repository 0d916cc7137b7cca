package org.splicesig.grpc.client;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.splicesig.Bundle;
import org.splicesig.Message;
import org.splicesig.MessageList;
import org.splicesig.MessageRange;
import org.splicesig.RejectedException;
import org.splicesig.SignException.Reason;
import org.splicesig.Verified;
import org.splicesig.VerifiedBundle;
import org.splicesig.grpc.client.PendingVerify.Proof;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.internal.Limit;
import org.splicesig.internal.Require;
import org.splicesig.verify.SignedMessage;
import org.splicesig.verify.Verifier;

/** Verifies on a server. Thread-safe. */
public final class RemoteVerifier implements Verifier {
  private static final int MAX_TAGS = 65_536;
  private static final String[] NO_TAGS = {};

  /** The estimated memory of a tag that only one item has, excluding the tag's text. */
  private static final int TAG_BYTES = 320;

  private static final RpcFailure UNSENDABLE_SIGNER =
      RpcFailure.of(
          Reason.DENIED,
          "a server knows a signer only by text of 1 to " + Wire.MAX_NAME_CHARS + " characters");

  private static final ThreadLocal<ClientPrechecker> CLAIMS =
      ThreadLocal.withInitial(ClientPrechecker::new);

  private final ClientEngine<PendingVerify<?>> engine;

  /** Three quarters of the capacity, so that deferred items alone can never fill the client. */
  private final Limit deferrable;

  // Under the lock.
  private final ClientTagIndex tags = new ClientTagIndex();
  private long deferredItems;
  private long deferredBytes;

  public RemoteVerifier(ClientSettings options, boolean strict) {
    options.requireAnswersProtected("verdicts");
    deferrable = new Limit(options.capacity.entries() * 3 / 4, options.capacity.bytes() * 3 / 4);
    engine =
        new ClientEngine<>(
            options, true, () -> new VerifyProtocol(strict), this::posted, this::forceDeferred);
    engine.runner.start();
  }

  @Override
  public CompletableFuture<Verified> verify(String signer, Message message, byte[] signature) {
    CompletableFuture<Verified> future = prepare(signer, message, signature.clone(), 0);
    admit(List.of(future), NO_TAGS, true);
    return future;
  }

  @Override
  public CompletableFuture<Verified> submit(
      String signer, Message message, byte[] signature, String... tags) {
    CompletableFuture<Verified> future = prepare(signer, message, signature.clone(), bytesOf(tags));
    admit(List.of(future), tags, false);
    return future;
  }

  @Override
  public CompletableFuture<VerifiedBundle> verifyBundle(
      String signer, MessageList messages, byte[] bundle) {
    CompletableFuture<VerifiedBundle> future = prepare(signer, messages, bundle, 0);
    admit(List.of(future), NO_TAGS, true);
    return future;
  }

  @Override
  public CompletableFuture<VerifiedBundle> submitBundle(
      String signer, MessageList messages, byte[] bundle, String... tags) {
    CompletableFuture<VerifiedBundle> future = prepare(signer, messages, bundle, bytesOf(tags));
    admit(List.of(future), tags, false);
    return future;
  }

  private static int bytesOf(String[] tags) {
    Require.inRange("the number of tags", tags.length, 0, MAX_TAGS);
    int bytes = 0;
    for (String tag : tags) {
      bytes += TAG_BYTES + Limit.bytesOf(Require.name("a tag", tag));
    }
    return bytes;
  }

  @Override
  public List<CompletableFuture<Verified>> verifyAll(List<SignedMessage> backlog) {
    List<CompletableFuture<Verified>> futures = new ArrayList<>(backlog.size());
    for (SignedMessage item : backlog) {
      futures.add(prepare(item.signer(), item.message(), item.signature(), 0));
    }
    admit(futures, NO_TAGS, true);
    return futures;
  }

  /** Returns an item to send, or a future that has already failed. */
  private CompletableFuture<Verified> prepare(
      String signer, Message message, byte[] signature, int tagBytes) {
    Require.name("a signer's name", signer);
    try {
      Proof proof = proof(signer, message, signature);
      return WireNames.fits(signer)
          ? new PendingVerify.OfMessage(this, proof, tagBytes)
          : CompletableFuture.failedFuture(UNSENDABLE_SIGNER.undecided());
    } catch (RejectedException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /** Once a part's hashes are checked, the verdict on its first message is that on all of them. */
  private CompletableFuture<VerifiedBundle> prepare(
      String signer, MessageList messages, byte[] bytes, int tagBytes) {
    Require.name("a signer's name", signer);
    try {
      Bundle bundle = Bundle.parse(bytes);
      List<byte[]> signatures = bundle.signatures(messages);
      List<MessageRange> ranges = new ArrayList<>(1);
      List<Proof> proofs = new ArrayList<>(1);
      for (Bundle.Part part : bundle.parts()) {
        int first = part.range().from();
        ranges.add(part.range());
        proofs.add(proof(signer, messages.get(first), signatures.get(first)));
      }
      return WireNames.fits(signer)
          ? new PendingVerify.OfList(this, proofs, ranges, tagBytes)
          : CompletableFuture.failedFuture(UNSENDABLE_SIGNER.undecided());
    } catch (RejectedException e) {
      return CompletableFuture.failedFuture(
          e.range().isPresent()
              ? e
              : new RejectedException(e, new MessageRange(0, messages.size())));
    }
  }

  private static Proof proof(String signer, Message message, byte[] signature)
      throws RejectedException {
    return new Proof(message, signature, CLAIMS.get().check(signer, message, signature));
  }

  /** Waits until there is room for one item, and then admits all the items. */
  private void admit(List<? extends CompletableFuture<?>> futures, String[] names, boolean forced) {
    if (futures.isEmpty() || (futures.size() == 1 && futures.get(0).isDone())) {
      return;
    }
    engine.lock.lock();
    try {
      RpcFailure refusal = engine.pendingItems.awaitRoom();
      for (CompletableFuture<?> future : futures) {
        if (!(future instanceof PendingVerify<?> item)) {
          continue;
        }
        if (refusal == null) {
          accept(item, names, forced);
        } else {
          item.markDecided(); // The client's thread has never seen it.
          item.completeExceptionally(refusal.undecided()); // It has no callbacks yet.
        }
      }
      if (deferredItems > 0 && deferrable.reachedBy(deferredItems, deferredBytes)) {
        forceDeferred();
      }
    } finally {
      engine.lock.unlock();
    }
  }

  private void accept(PendingVerify<?> item, String[] names, boolean forced) {
    engine.accept(item);
    tags.add(item, names);
    if (forced) {
      engine.force(item);
    } else {
      item.deferred = true;
      deferredItems += item.messages;
      deferredBytes += item.bytes;
    }
  }

  /** Returns whether the item was deferred until now. */
  private boolean stopDeferring(PendingVerify<?> item) {
    if (!item.deferred) {
      return false;
    }
    item.deferred = false;
    deferredItems -= item.messages;
    deferredBytes -= item.bytes;
    return true;
  }

  private void forceItem(PendingVerify<?> item) {
    if (stopDeferring(item)) {
      engine.force(item);
    }
  }

  private void forceDeferred() {
    tags.force(null, this::forceItem, new CompletableFuture<>());
  }

  private void posted(PendingItem<?> posted) {
    PendingVerify<?> item = (PendingVerify<?>) posted;
    stopDeferring(item);
    tags.remove(item, engine.runner::fence);
  }

  @Override
  public void force(CompletableFuture<Verified> submitted) {
    forceOwn(submitted);
  }

  @Override
  public void forceBundle(CompletableFuture<VerifiedBundle> submitted) {
    forceOwn(submitted);
  }

  private void forceOwn(CompletableFuture<?> submitted) {
    if (submitted.isDone()) {
      return;
    }
    if (!(submitted instanceof PendingVerify<?> item) || item.owner != this) {
      throw new IllegalArgumentException(
          "force takes the very future that this verifier returned, not one derived from it");
    }
    engine.lock.lock();
    try {
      forceItem(item);
    } finally {
      engine.lock.unlock();
    }
  }

  @Override
  public CompletableFuture<Void> forceTag(String tag) {
    return forceUnder(Require.name("a tag", tag));
  }

  @Override
  public CompletableFuture<Void> forceAll() {
    return forceUnder(null);
  }

  private CompletableFuture<Void> forceUnder(@Nullable String tag) {
    CompletableFuture<Void> fence = new CompletableFuture<>();
    engine.lock.lock();
    try {
      if (!tags.force(tag, this::forceItem, fence) && !engine.runner.fence(fence)) {
        fence.complete(null);
      }
      return fence;
    } finally {
      engine.lock.unlock();
    }
  }

  @Override
  public void close() {
    engine.close();
  }
}
