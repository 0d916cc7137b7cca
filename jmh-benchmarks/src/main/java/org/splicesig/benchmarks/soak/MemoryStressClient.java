package org.splicesig.benchmarks.soak;

import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.proto.v1.SignRequest;
import org.splicesig.proto.v1.SignResponse;
import org.splicesig.proto.v1.SignResult;

/**
 * A client whose calls strain the server's memory. It works in rounds, on a thread and a connection
 * of its own, and its items count towards no rate. Not thread-safe.
 */
abstract class MemoryStressClient implements AutoCloseable {
  /** Ends a round that hangs. Slow rounds show as too few items in the server's counts. */
  static final Duration PATIENCE = Duration.ofSeconds(30);

  private static final int MOST_DESCRIBED = 5;

  /** Work for the client's thread, which throws if the server's answer is wrong or late. */
  interface Step {
    void run() throws ExecutionException, InterruptedException, TimeoutException;
  }

  final ManagedChannel channel;

  private final String name;
  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  private final AtomicInteger failures = new AtomicInteger();
  private CompletableFuture<?> latest = CompletableFuture.completedFuture(true);

  MemoryStressClient(String name, InetSocketAddress server) {
    this.name = name;
    Metadata headers = new Metadata();
    headers.put(Wire.AUTHORIZATION, "Bearer " + SoakServerFiles.token(name));
    channel =
        NettyChannelBuilder.forAddress(server)
            .usePlaintext()
            .intercept(MetadataUtils.newAttachHeadersInterceptor(headers))
            .disableRetry()
            .build();
  }

  abstract void round() throws ExecutionException, InterruptedException, TimeoutException;

  /** Collects any answer that is still owed after the last round. */
  void afterRounds() throws ExecutionException, InterruptedException, TimeoutException {}

  /** Starts a round, unless the last is unfinished: they would pile up on a slow server. */
  final void startRound() {
    if (latest.isDone()) {
      start(this::round);
    }
  }

  final void start(Step step) {
    latest = CompletableFuture.runAsync(() -> attempt(step), thread);
  }

  private void attempt(Step step) {
    try {
      step.run();
    } catch (ExecutionException | InterruptedException | TimeoutException | RuntimeException e) {
      if (failures.incrementAndGet() <= MOST_DESCRIBED) {
        System.err.println("  fault, a round of " + name + ": " + e);
      }
    }
  }

  /** Waits for all that was started, and returns how many steps have failed so far. */
  final int finish() {
    start(this::afterRounds);
    latest.join();
    return failures.get();
  }

  /** Makes one call, and throws unless every item is signed. */
  final void sign(SignRequest request, Duration deadline) {
    CallOptions options =
        CallOptions.DEFAULT.withDeadlineAfter(deadline.toMillis(), TimeUnit.MILLISECONDS);
    SignResponse response = ClientCalls.blockingUnaryCall(channel, Methods.SIGN, options, request);
    require(response.getResultsCount() == request.getItemsCount(), "some items have no result");
    for (int i = 0; i < request.getItemsCount(); i++) {
      SignResult result = response.getResults(i);
      require(
          request.getItems(i).hasList() ? result.hasBundle() : result.hasSignature(),
          result.hasError() ? result.getError().getMessage() : "an item has no proof of its kind");
    }
  }

  static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalStateException(otherwise);
    }
  }

  @Override
  public final void close() {
    thread.shutdownNow();
    channel.shutdownNow();
  }
}
