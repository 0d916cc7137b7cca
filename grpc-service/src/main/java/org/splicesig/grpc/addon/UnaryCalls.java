package org.splicesig.grpc.addon;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.StreamObserver;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Unary calls as futures. */
public final class UnaryCalls {
  private UnaryCalls() {}

  /**
   * Starts a call that is cancelled with its future, and not with the current gRPC context. The
   * future fails with the call's status, or with what the supplier throws.
   */
  public static <Q, R> CompletableFuture<R> unary(
      Supplier<Channel> channel, MethodDescriptor<Q, R> method, CallOptions options, Q request) {
    Context outer = Context.ROOT.attach();
    try {
      ClientCall<Q, R> call = channel.get().newCall(method, options);
      Response<R> response = new Response<>(call);
      ClientCalls.asyncUnaryCall(call, request, response);
      return response;
    } catch (RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    } finally {
      Context.ROOT.detach(outer);
    }
  }

  private static final class Response<R> extends CompletableFuture<R> implements StreamObserver<R> {
    private final ClientCall<?, R> call;

    Response(ClientCall<?, R> call) {
      this.call = call;
    }

    @Override
    public void onNext(R response) {
      complete(response);
    }

    @Override
    public void onError(Throwable failure) {
      completeExceptionally(failure);
    }

    @Override
    public void onCompleted() {
      if (!isDone()) {
        onError(Status.INTERNAL.withDescription("no response was sent").asException());
      }
    }

    @Override
    public boolean cancel(boolean interrupt) {
      boolean cancelled = super.cancel(interrupt);
      if (cancelled) {
        call.cancel("the response is no longer wanted", null);
      }
      return cancelled;
    }
  }
}
