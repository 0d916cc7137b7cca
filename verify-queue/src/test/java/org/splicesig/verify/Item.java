package org.splicesig.verify;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.util.function.UnaryOperator;
import org.splicesig.Message;
import org.splicesig.proto.v1.Signature;
import org.splicesig.tree.TreeHasher;

/** A message as it reaches a verifier. */
record Item(String signer, Message message, Signature signature) {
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
}
