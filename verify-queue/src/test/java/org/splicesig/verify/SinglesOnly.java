package org.splicesig.verify;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.splicesig.Message;
import org.splicesig.Verified;

/** A queue seen as a verifier that predates bundles, and so has the interface's defaults. */
record SinglesOnly(VerifyQueue queue) implements Verifier {
  @Override
  public CompletableFuture<Verified> verify(String signer, Message message, byte[] signature) {
    return queue.verify(signer, message, signature);
  }

  @Override
  public CompletableFuture<Verified> submit(
      String signer, Message message, byte[] signature, String... tags) {
    return queue.submit(signer, message, signature, tags);
  }

  @Override
  public List<CompletableFuture<Verified>> verifyAll(List<SignedMessage> backlog) {
    return queue.verifyAll(backlog);
  }

  @Override
  public void force(CompletableFuture<Verified> submitted) {
    queue.force(submitted);
  }

  @Override
  public CompletableFuture<Void> forceTag(String tag) {
    return queue.forceTag(tag);
  }

  @Override
  public CompletableFuture<Void> forceAll() {
    return queue.forceAll();
  }

  @Override
  public void close() {
    queue.close();
  }
}
