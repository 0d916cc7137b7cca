package org.splicesig.cosign.stamp;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.protobuf.InvalidProtocolBufferException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.splicesig.Message;
import org.splicesig.RejectedException;
import org.splicesig.SignQueue;
import org.splicesig.cosign.Receipt;
import org.splicesig.internal.HashChecker;
import org.splicesig.internal.Salts;
import org.splicesig.keys.SigningKey;
import org.splicesig.proto.v1.TimestampResponse;
import org.splicesig.tree.TreeHasher;

/** The fuzz target for timestamp receipts, and the compact responses that they are made from. */
class ReceiptFuzzTest {
  enum Form {
    RECEIPT,
    TIMESTAMP_RESPONSE
  }

  private static final int ASKED = 3;
  private static final byte[] DIGEST = new byte[32];
  private static final byte[] NEVER_STAMPED = Message.of("never stamped").digest();

  private final SigningKey key = SigningKey.generate();
  private final List<byte[]> receipts = new ArrayList<>();
  private final List<byte[]> responses = new ArrayList<>();
  private final Set<Message> signed = new HashSet<>();

  ReceiptFuzzTest() {
    try (SignQueue queue = SignQueue.create(key)) {
      for (int size : List.of(ASKED, 8, 77)) {
        TimestampTree tree =
            new TimestampTree(new byte[size * DIGEST.length], new Salts(), new TreeHasher());
        signed.add(tree.root().message());
        byte[] signature = queue.sign(tree.root().message()).join();
        responses.add(tree.receipts(size - ASKED, ASKED, true, signature).toByteArray());
        TimestampResponse whole = tree.receipts(size / 2, 1, false, signature);
        receipts.add(whole.getProofs(0).concat(whole.getSignature()).toByteArray());
      }
    }
  }

  List<byte[]> seeds(Form form) {
    return form == Form.RECEIPT ? receipts : responses;
  }

  boolean accepts(Form form, byte[] input) {
    try {
      if (form == Form.RECEIPT) {
        check(input, Receipt.parse(input));
      } else {
        check(
            new CompactProofs(
                TimestampResponse.parseFrom(input), Collections.nCopies(ASKED, DIGEST)));
      }
      return true;
    } catch (RejectedException | InvalidProtocolBufferException e) {
      return false;
    }
  }

  private void check(byte[] input, Receipt receipt) throws RejectedException {
    assertArrayEquals(input, receipt.bytes());
    assertFalse(signed.contains(receipt.message(NEVER_STAMPED)), "a forgery");
    // The receipt's own follower remembers the last path.
    Message message = new ReceiptProof.Follower().follow(input, DIGEST).message();
    assertEquals(message, receipt.message(DIGEST));
    new HashChecker().check(message, receipt.signature());
  }

  private static void check(CompactProofs span) throws RejectedException {
    for (int i = 0; i < ASKED; i++) {
      byte[] proof = span.proof(i);
      assertEquals(
          span.root().message(), new ReceiptProof.Follower().follow(proof, DIGEST).message());
      assertEquals(proof.length, ReceiptProof.measure(proof));
    }
  }

  @ParameterizedTest
  @EnumSource
  void everySeedIsAccepted(Form form) throws Exception {
    for (byte[] seed : seeds(form)) {
      assertTrue(accepts(form, seed), () -> HexFormat.of().formatHex(seed));
    }
  }
}
