package org.splicesig.grpc.transport;

import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerInterceptors;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;

/**
 * Ends a call with a fitting status if its request cannot be inflated or parsed. Left alone, gRPC
 * answers UNKNOWN and logs an error each time.
 */
public final class RequestErrors implements ServerInterceptor {
  private RequestErrors() {}

  /** The service must not answer on another thread while it is still reading requests. */
  public static ServerServiceDefinition reportedBy(ServerServiceDefinition service) {
    // This moves parsing into the listener, where an interceptor can see it fail.
    return ServerInterceptors.intercept(
        ServerInterceptors.useInputStreamMessages(service), new RequestErrors());
  }

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    ServerCall<Q, R> closedOnce =
        new SimpleForwardingServerCall<>(call) {
          private boolean closed;

          /** A service that meters a request may refuse it while it is still being inflated. */
          @Override
          public void close(Status status, Metadata trailers) {
            if (!closed) {
              closed = true;
              super.close(status, trailers);
            }
          }
        };
    return new SimpleForwardingServerCallListener<>(next.startCall(closedOnce, headers)) {
      private boolean failed;

      @Override
      public void onMessage(Q request) {
        try {
          if (!failed) {
            super.onMessage(request);
          }
        } catch (StatusRuntimeException e) {
          failed = true;
          closedOnce.close(
              e.getStatus().getCode() == Status.Code.RESOURCE_EXHAUSTED
                  ? e.getStatus()
                  : Status.INVALID_ARGUMENT.withDescription("the request cannot be read"),
              new Metadata());
        }
      }

      @Override
      public void onHalfClose() {
        if (!failed) {
          super.onHalfClose();
        }
      }
    };
  }
}
