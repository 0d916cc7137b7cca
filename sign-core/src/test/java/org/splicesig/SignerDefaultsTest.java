package org.splicesig;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.Bundles.assertSigned;
import static org.splicesig.Bundles.list;
import static org.splicesig.Signing.KEY;
import static org.splicesig.Signing.drain;
import static org.splicesig.Signing.failure;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Bundles from a signer that knows only single messages. */
class SignerDefaultsTest {
  private final SignQueue queue =
      SignQueue.builder(KEY).stepped().maxBatch(8).capacity(2000, 1 << 20).build();
  private UnaryOperator<byte[]> onTheWay = UnaryOperator.identity();

  private final Signer signer =
      new Signer() {
        @Override
        public CompletableFuture<byte[]> sign(Message message) {
          return queue.sign(message).thenApply(onTheWay);
        }

        @Override
        public CompletableFuture<byte[]> sign(Message message, String stream) {
          return queue.sign(message, stream);
        }

        @Override
        public void close() {
          queue.close();
        }
      };

  @Test
  void packsTheSignaturesWithTheirStreamsSplices() throws Exception {
    CompletableFuture<byte[]> first = signer.signBundle(list(8), "s");
    CompletableFuture<byte[]> second = signer.signBundle(list(11).withContext("c"));
    drain(queue);
    CompletableFuture<byte[]> third = signer.signBundle(list(2), "s");
    drain(queue);
    assertEquals(
        List.of(new Bundle.Span(0, 8, false)), assertSigned(list(8), first).get(0).spans());
    assertEquals(2, assertSigned(list(11).withContext("c"), second).size());
    assertEquals(List.of(0), assertSigned(list(2), third).get(0).splicedIndexes());
  }

  @Test
  void aFailureOrCancellationWithdrawsEveryMessage() {
    assertEquals(SignException.Reason.OVERLOADED, failure(signer.signBundle(list(2001), "s")));
    assertEquals(0, queue.stats().depth());
    CompletableFuture<byte[]> cancelled = signer.signBundle(list(20), "s");
    assertTrue(queue.process());
    assertTrue(cancelled.cancel(false));
    assertEquals(0, queue.stats().depth());
    signer.close();
    assertEquals(SignException.Reason.CLOSED, failure(signer.signBundle(list(2))));
  }

  @Test
  void aWrongSignatureFailsTheList() {
    onTheWay = signature -> new ModelBatch(1).signature(0);
    CompletableFuture<byte[]> signed = signer.signBundle(list(2));
    drain(queue);
    assertEquals(SignException.Reason.SEAL_FAILED, failure(signed));
  }

  @Test
  void aListThatCannotFitIsTheCallersError() {
    assertThrows(IllegalArgumentException.class, () -> signer.signBundle(list(0)));
    assertThrows(
        IllegalArgumentException.class, () -> signer.signBundle(list(1), "s".repeat(1025)));
    assertFalse(queue.process());

    ModelBatch batch = new ModelBatch(1);
    batch.seal = new byte[53_248];
    byte[] longest = batch.signature(0);
    onTheWay = signature -> longest;
    CompletableFuture<byte[]> signed = signer.signBundle(batch.messagesAt(new int[1300]));
    drain(queue);
    assertInstanceOf(
        IllegalArgumentException.class,
        assertThrows(CompletionException.class, () -> signed.getNow(null)).getCause());
  }
}
