package org.splicesig.cli.sign;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.splicesig.Message;
import org.splicesig.MessageList;
import org.splicesig.SignQueue;
import org.splicesig.Signer;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cosign.WitnessGroup;

/** A signing queue sealed by a witness group. Closing the queue also closes the group. */
record GroupSigner(SignQueue queue, WitnessGroup group) implements Signer {
  /** Long enough for the last rounds to finish. Each round has its own, shorter deadline. */
  private static final Duration CLOSING = Duration.ofMinutes(10);

  @Override
  public CompletableFuture<byte[]> sign(Message message) {
    return queue.sign(message).exceptionallyCompose(GroupSigner::explain);
  }

  @Override
  public CompletableFuture<byte[]> sign(Message message, String stream) {
    return queue.sign(message, stream).exceptionallyCompose(GroupSigner::explain);
  }

  @Override
  public CompletableFuture<byte[]> signBundle(MessageList messages) {
    return queue.signBundle(messages).exceptionallyCompose(GroupSigner::explain);
  }

  @Override
  public CompletableFuture<byte[]> signBundle(MessageList messages, String stream) {
    return queue.signBundle(messages, stream).exceptionallyCompose(GroupSigner::explain);
  }

  private static CompletableFuture<byte[]> explain(Throwable failure) {
    Throwable round = failure.getCause();
    return CompletableFuture.failedFuture(
        round == null
            ? failure
            : new CommandException(
                "signing stopped: " + round.getMessage(),
                "Check that they are running, whether they use TLS, and the token or certificate."));
  }

  @Override
  public void close() {
    try (group) {
      queue.close(CLOSING);
    }
  }
}
