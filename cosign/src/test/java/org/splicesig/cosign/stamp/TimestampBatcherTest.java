package org.splicesig.cosign.stamp;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.protobuf.ByteString;
import io.grpc.Status;
import io.grpc.StatusException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.LongAdder;
import org.junit.jupiter.api.Test;
import org.splicesig.Message;
import org.splicesig.proto.v1.TimestampItem;
import org.splicesig.proto.v1.TimestampRequest;
import org.splicesig.proto.v1.TimestampResponse;

/** Steps the worker and answers for the root signer by hand. */
class TimestampBatcherTest {
  private static final byte[] DIGEST = Message.of("file").digest();
  private static final byte[] SIGNATURE = {1, 2, 3};

  private final Queue<Runnable> tasks = new ArrayDeque<>();
  private final LongAdder issued = new LongAdder();
  private final TimestampBatcher batcher = new TimestampBatcher(tasks::add, issued);
  private final List<TimestampRoot> roots = new ArrayList<>();
  private final List<CompletableFuture<byte[]>> signatures = new ArrayList<>();

  private static TimestampRequest items(int count) {
    TimestampItem item = TimestampItem.newBuilder().setDigest(ByteString.copyFrom(DIGEST)).build();
    return TimestampRequest.newBuilder().addAllItems(Collections.nCopies(count, item)).build();
  }

  private CompletableFuture<TimestampResponse> add(int count) throws StatusException {
    CompletableFuture<TimestampResponse> response =
        batcher.add(
            items(count),
            root -> {
              roots.add(root);
              signatures.add(new CompletableFuture<>());
              return signatures.get(signatures.size() - 1);
            });
    work();
    return response;
  }

  private void work() {
    while (!tasks.isEmpty()) {
      tasks.remove().run();
    }
  }

  private void sign(int root) {
    signatures.get(root).complete(SIGNATURE);
    work();
  }

  private List<Integer> sizes() {
    return roots.stream().map(TimestampRoot::size).toList();
  }

  private static Throwable failure(CompletableFuture<?> response) {
    return assertThrows(CompletionException.class, () -> response.getNow(null)).getCause();
  }

  @Test
  void aTreeIsWhatArrivedWhileTheLastWasOut() throws Exception {
    var first = add(1);
    var second = add(2);
    var third = add(3);
    assertEquals(List.of(1), sizes());
    sign(0);
    assertTrue(first.isDone() && !second.isDone());
    sign(1);
    assertEquals(List.of(1, 5), sizes());
    List<ByteString> proofs = new ArrayList<>(second.getNow(null).getProofsList());
    proofs.addAll(third.getNow(null).getProofsList());
    assertEquals(5, proofs.size());
    for (int i = 0; i < 5; i++) {
      byte[] proof = proofs.get(i).toByteArray();
      assertEquals(
          List.of(proof.length, i),
          List.of(ReceiptProof.measure(proof), ReceiptProof.index(proof)));
      assertEquals(
          roots.get(1).message(), new ReceiptProof.Follower().follow(proof, DIGEST).message());
    }
    assertEquals(5, proofs.stream().map(proof -> proof.substring(13, 29)).distinct().count());
    assertEquals(6, issued.sum());
  }

  @Test
  void theSameDigestGetsANewRoot() throws Exception {
    var unused = add(1);
    sign(0);
    assertFalse(add(1).isDone());
    assertNotEquals(roots.get(0).message(), roots.get(1).message());
  }

  @Test
  void fullTreesDoNotWaitButAreLimited() throws Exception {
    int full = TimestampBatcher.MAX_DIGESTS;
    for (int count : new int[] {1, 2, full - 1, 1, full, full}) {
      assertFalse(add(count).isDone());
    }
    assertEquals(List.of(1, 2, full, full), sizes());
    sign(1);
    assertEquals(List.of(1, 2, full, full, full), sizes());
    assertThrows(StatusException.class, () -> add(full + 1));
  }

  @Test
  void aFailureIsItsOwnTreesAlone() throws Exception {
    var first = add(1);
    var second = add(1);
    StatusException cause = Status.UNAVAILABLE.asException();
    signatures.get(0).completeExceptionally(new CompletionException(cause));
    work();
    assertSame(cause, failure(first));
    sign(1);
    assertEquals(1, second.getNow(null).getProofsCount());

    IllegalStateException thrown = new IllegalStateException();
    var third =
        batcher.add(
            items(1),
            root -> {
              throw thrown;
            });
    work();
    assertSame(thrown, failure(third));
    assertFalse(add(7).isDone());
    assertEquals(List.of(1, 1, 7), sizes());
  }

  @Test
  void cancellingAffectsNoOther() throws Exception {
    var unused = add(1);
    var inTree = add(2);
    add(4).cancel(false);
    var kept = add(8);
    sign(0);
    inTree.cancel(false);
    sign(1);
    assertEquals(List.of(1, 10), sizes());
    assertEquals(2, ReceiptProof.index(kept.getNow(null).getProofs(0).toByteArray()));
    assertEquals(9, issued.sum());
  }

  @Test
  void closingAnswersEveryRequest() throws Exception {
    var out = add(1);
    var waiting = add(1);
    batcher.close();
    sign(0);
    for (var response : List.of(out, waiting)) {
      assertEquals(Status.Code.UNAVAILABLE, Status.fromThrowable(failure(response)).getCode());
    }
    assertThrows(StatusException.class, () -> add(1));
    assertEquals(List.of(1), sizes());
  }
}
