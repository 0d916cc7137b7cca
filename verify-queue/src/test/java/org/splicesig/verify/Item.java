package org.splicesig.verify;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.splicesig.Message;
import org.splicesig.StandaloneVerifier;
import org.splicesig.VerificationException;
import org.splicesig.Verified;
import org.splicesig.keys.KeyResolver;
import org.splicesig.proto.v1.Signature;
import org.splicesig.tree.TreeHasher;

/** A message as it reaches a verifier. */
record Item(String signer, Message message, Signature signature) implements Submission {
  byte[] bytes() {
    return signature.toByteArray();
  }

  Item from(String other) {
    return new Item(other, message, signature);
  }

  Item edit(UnaryOperator<Signature.Builder> change) {
    return new Item(signer, message, change.apply(signature.toBuilder()).build());
  }

  Item withSpoiledSeal() {
    return edit(s -> s.setSeal(flip(s.getSeal(), 0)));
  }

  static ByteString flip(ByteString bytes, int bit) {
    byte[] flipped = bytes.toByteArray();
    flipped[bit / 8] ^= (byte) (1 << (bit % 8));
    return ByteString.copyFrom(flipped);
  }

  byte[] entryId() {
    byte[] head = Message.of(signature.getHead().toByteArray()).digest();
    byte[] seal = Message.of(signature.getSeal().toByteArray()).digest();
    return new TreeHasher().leaf(ByteBuffer.allocate(64).put(head).put(seal).array());
  }

  SignedMessage signed() {
    return SignedMessage.of(signer, message, bytes());
  }

  @Override
  public int size() {
    return 1;
  }

  @Override
  public CompletableFuture<Verified> submitTo(Verifier verifier, String... tags) {
    return verifier.submit(signer, message, bytes(), tags);
  }

  @Override
  @SuppressWarnings("unchecked") // It came from submitTo.
  public void force(Verifier verifier, CompletableFuture<?> submitted) {
    verifier.force((CompletableFuture<Verified>) submitted);
  }

  @Override
  public CompletableFuture<Verified> alone(KeyResolver keys) {
    try {
      return CompletableFuture.completedFuture(
          new StandaloneVerifier(keys).verify(signer, message, bytes()));
    } catch (VerificationException e) {
      return CompletableFuture.failedFuture(e);
    }
  }
}
