package org.splicesig.cli.demo;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.splicesig.Message;
import org.splicesig.MessageList;
import org.splicesig.Signer;
import org.splicesig.keys.SigningKey;
import org.splicesig.verify.Verifier;

/**
 * A way to sign and verify that the demo times. Each starts from the bodies, and is thread-safe.
 */
interface DemoScheme {
  String SIGNER = "default";
  int LIST_SIZE = 256;

  /** Returns the most messages that share a proof. */
  int messagesPerProof();

  /** Returns the number of proofs to make before verifying them. They must fit a small heap. */
  int proofsPerRound();

  CompletableFuture<byte[]> sign(List<byte[]> bodies);

  /** The future fails unless the proof is valid. It may wait for {@link #forceAll}. */
  CompletableFuture<?> verify(List<byte[]> bodies, byte[] proof);

  void forceAll();

  /** One bundle for each list. */
  record Lists(Signer signer, Verifier verifier) implements DemoScheme {
    @Override
    public int messagesPerProof() {
      return LIST_SIZE;
    }

    @Override
    public int proofsPerRound() {
      return 512;
    }

    @Override
    public CompletableFuture<byte[]> sign(List<byte[]> bodies) {
      return signer.signBundle(MessageList.of(bodies));
    }

    @Override
    public CompletableFuture<?> verify(List<byte[]> bodies, byte[] proof) {
      return verifier.submitBundle(SIGNER, MessageList.of(bodies), proof);
    }

    @Override
    public void forceAll() {
      verifier.forceAll().join();
    }
  }

  /** One ordinary signature for each message. */
  record SingleMessages(Signer signer, Verifier verifier) implements DemoScheme {
    @Override
    public int messagesPerProof() {
      return 1;
    }

    @Override
    public int proofsPerRound() {
      return 16_384;
    }

    @Override
    public CompletableFuture<byte[]> sign(List<byte[]> bodies) {
      return signer.sign(Message.of(bodies.get(0)));
    }

    @Override
    public CompletableFuture<?> verify(List<byte[]> bodies, byte[] proof) {
      return verifier.submit(SIGNER, Message.of(bodies.get(0)), proof);
    }

    @Override
    public void forceAll() {
      verifier.forceAll().join();
    }
  }

  /**
   * The baseline: one Ed25519 signature on each body, made on the calling thread. The key reuses
   * its provider's initialised objects, so no call pays for parsing it.
   */
  record PlainEd25519(SigningKey key) implements DemoScheme {
    private static final CompletableFuture<?> VALID = CompletableFuture.completedFuture(null);

    @Override
    public int messagesPerProof() {
      return 1;
    }

    @Override
    public int proofsPerRound() {
      return 2048 * Runtime.getRuntime().availableProcessors();
    }

    @Override
    public CompletableFuture<byte[]> sign(List<byte[]> bodies) {
      return key.seal(bodies.get(0));
    }

    @Override
    public CompletableFuture<?> verify(List<byte[]> bodies, byte[] proof) {
      return key.publicKey().verifySeal(bodies.get(0), proof)
          ? VALID
          : CompletableFuture.failedFuture(
              new IllegalStateException("its plain Ed25519 signature did not verify"));
    }

    @Override
    public void forceAll() {}
  }
}
