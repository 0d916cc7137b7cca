package org.splicesig.benchmarks.soak;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.keys.SigningKey;
import org.splicesig.proto.v1.Verdict;
import org.splicesig.proto.v1.VerifyItem;
import org.splicesig.proto.v1.VerifyResult;
import org.splicesig.proto.v1.VerifyStreamRequest;
import org.splicesig.proto.v1.VerifyStreamResponse;

/**
 * Keeps one deferred item waiting on a stream. Each round sends many more of its batch on another
 * stream, and cancels that. When the server's longest delay has decided the batch, it takes a new
 * one.
 */
final class CancellingClient extends MemoryStressClient {
  static final String NAME = "cancelling";
  static final int MESSAGES = 5000;

  /** A stream that has sent one frame. */
  private final class OpenStream extends ClientCall.Listener<VerifyStreamResponse> {
    final ClientCall<VerifyStreamRequest, VerifyStreamResponse> call =
        channel.newCall(Methods.VERIFY_STREAM, CallOptions.DEFAULT);
    final CompletableFuture<VerifyResult> firstResult = new CompletableFuture<>();

    OpenStream(VerifyStreamRequest frame) {
      call.start(this, new Metadata());
      call.request(Integer.MAX_VALUE);
      call.sendMessage(frame);
    }

    @Override
    public void onMessage(VerifyStreamResponse response) {
      response.getResultsList().forEach(firstResult::complete);
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
      firstResult.completeExceptionally(status.asException());
    }

    VerifyResult awaitResult() throws ExecutionException, InterruptedException, TimeoutException {
      return firstResult.get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    }
  }

  /** The stream of the waiting item, and the frame that each round cancels. */
  private record Batch(OpenStream waiting, long sentAt, VerifyStreamRequest frame) {}

  private final SigningKey key;
  private @Nullable Batch batch;

  CancellingClient(SoakServerFiles site, InetSocketAddress server) {
    super(NAME, server);
    key = site.stranger;
  }

  @Override
  void round() throws ExecutionException, InterruptedException, TimeoutException {
    if (batch != null && batch.waiting.firstResult.isDone()) {
      afterRounds();
    }
    if (batch == null) {
      batch = newBatch();
    }
    require(
        System.nanoTime() - batch.sentAt < SoakServerFiles.MAX_DELAY.plus(PATIENCE).toNanos(),
        "the waiting item has outlasted max_delay");
    OpenStream stream = new OpenStream(batch.frame);
    try {
      VerifyResult unused = stream.awaitResult();
    } finally {
      stream.call.cancel("on purpose", null);
    }
  }

  private Batch newBatch() {
    List<VerifyItem> items;
    try (StrangerSigner stranger = new StrangerSigner(key)) {
      items = stranger.signTogether(ItemForm.ofLargeRequest(MESSAGES));
    }
    VerifyStreamRequest.Builder frame = VerifyStreamRequest.newBuilder();
    for (VerifyItem item : items) {
      frame.addItems(item.toBuilder().setId(Integer.toString(frame.getItemsCount())));
    }
    // An item with no id is refused at once, which shows that those before it are in the queue.
    frame.addItems(items.get(0));
    OpenStream waiting =
        new OpenStream(VerifyStreamRequest.newBuilder().addItems(frame.getItems(0)).build());
    return new Batch(waiting, System.nanoTime(), frame.build());
  }

  /** Ends the waiting item's stream, which forces it. The cancellations must not have harmed it. */
  @Override
  void afterRounds() throws ExecutionException, InterruptedException, TimeoutException {
    if (batch != null) {
      OpenStream waiting = batch.waiting;
      batch = null;
      waiting.call.halfClose();
      VerifyResult result = waiting.awaitResult();
      require(result.getVerdict() == Verdict.VERDICT_VALID, "the waiting item got " + result);
    }
  }
}
