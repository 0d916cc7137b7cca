package org.splicesig.benchmarks;

import static org.splicesig.benchmarks.WrongResultException.require;

import com.google.protobuf.ByteString;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.StreamObserver;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.proto.v1.SignItem;
import org.splicesig.proto.v1.SignRequest;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.SignStreamRequest;

/**
 * Signs with plain gRPC calls on one connection. Each response triggers the next request, so a
 * fixed number of requests is outstanding and no thread waits for one.
 */
final class RawClient implements AutoCloseable {
  private static final int FRAME_ITEMS = 256;
  private static final int FRAMES = OutstandingFutures.SATURATING / FRAME_ITEMS;
  private static final int CALLS = 512;

  private final ManagedChannel channel;
  private final boolean streams;
  private final NumberedBodies bodies = new NumberedBodies();
  final RetainedSignatures kept = new RetainedSignatures(TrafficShape.ONE_STREAM);
  private long next;
  private long answered;
  private double meanBytes;

  RawClient(InetSocketAddress address, boolean streams) {
    channel = SplicesigClient.at("localhost:" + address.getPort()).channel();
    this.streams = streams;
  }

  long run(long nanos) {
    Round round = new Round(System.nanoTime() + nanos);
    round.start();
    return round.done.join();
  }

  /** Returns the mean length of the last run's signatures. */
  synchronized double meanBytes() {
    return meanBytes;
  }

  @Override
  public void close() {
    channel.shutdownNow();
  }

  private SignItem nextItem() {
    return SignItem.newBuilder()
        .setMessage(ByteString.copyFrom(bodies.body(next++)))
        .setContext(NumberedBodies.CONTEXT)
        .setStream(SigningLoad.STREAM)
        .build();
  }

  /** One run's state. The client's lock guards it, and is contended only at the start. */
  private final class Round {
    final CompletableFuture<Long> done = new CompletableFuture<>();
    private final long deadline;
    private final long first = next;
    private @Nullable StreamObserver<SignStreamRequest> stream;
    private long bytes;

    Round(long deadline) {
      this.deadline = deadline;
    }

    void start() {
      synchronized (RawClient.this) {
        if (streams) {
          stream =
              ClientCalls.asyncBidiStreamingCall(
                  channel.newCall(Methods.SIGN_STREAM, CallOptions.DEFAULT),
                  observer(frame -> take(answered, frame.getResultsList(), FRAME_ITEMS)));
        }
        for (int i = 0; i < (streams ? FRAMES : CALLS); i++) {
          send();
        }
      }
    }

    private void send() {
      if (stream != null) {
        SignStreamRequest.Builder frame = SignStreamRequest.newBuilder();
        for (int i = 0; i < FRAME_ITEMS; i++) {
          frame.addItems(nextItem());
        }
        stream.onNext(frame.build());
      } else {
        long number = next;
        ClientCalls.asyncUnaryCall(
            channel.newCall(Methods.SIGN, CallOptions.DEFAULT),
            SignRequest.newBuilder().addItems(nextItem()).build(),
            observer(response -> take(number, response.getResultsList(), 1)));
      }
    }

    private void take(long number, List<SignResult> results, int items) {
      require(results.size() == items, "a response has the wrong number of results");
      for (int i = 0; i < items; i++) {
        SignResult result = results.get(i);
        if (result.getSignature().isEmpty()) {
          throw new WrongResultException("an item was not signed: " + result.getError(), null);
        }
        bytes += result.getSignature().size();
        if (kept.isDue()) {
          kept.add(number + i, result.getSignature().toByteArray());
        }
      }
      answered += items;
      if (System.nanoTime() - deadline < 0) {
        send();
      } else if (answered == next) {
        if (stream != null) {
          stream.onCompleted();
        }
        meanBytes = (double) bytes / (next - first);
        done.complete(next - first);
      }
    }

    private <R> StreamObserver<R> observer(Consumer<R> taker) {
      return new StreamObserver<>() {
        @Override
        public void onNext(R response) {
          synchronized (RawClient.this) {
            try {
              taker.accept(response);
            } catch (RuntimeException e) {
              onError(e);
            }
          }
        }

        @Override
        public void onError(Throwable cause) {
          done.completeExceptionally(cause);
        }

        @Override
        public void onCompleted() {
          if (streams && !done.isDone()) {
            onError(new WrongResultException("a stream ended with frames unanswered", null));
          }
        }
      };
    }
  }
}
