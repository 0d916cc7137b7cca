package org.splicesig.grpc.server;

import io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.grpc.StatusException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.splicesig.grpc.transport.InboundMeter;

/**
 * Limits the number and size of a connection's health and reflection calls, which gRPC implements.
 * Reflection stops reading when its client does, so its whole receive window is charged at the
 * start.
 */
final class BuiltInCallGuard implements ServerInterceptor {
  private static final int CALLS_PER_CONNECTION = 32;
  private static final int HEALTH_BYTES = 1 << 10;
  private static final int REFLECTION_BYTES = 16 << 10;

  /** Null for health, which anybody may call. */
  private final @Nullable SharedState shared;

  BuiltInCallGuard(@Nullable SharedState shared) {
    this.shared = shared;
  }

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    AtomicInteger open = Connection.of(call).builtInCalls;
    Runnable refund;
    try {
      if (open.get() >= CALLS_PER_CONNECTION) {
        throw Status.RESOURCE_EXHAUSTED
            .withDescription("too many health and reflection calls")
            .asException();
      }
      refund = shared == null ? () -> {} : admit(shared, call, headers);
    } catch (StatusException e) {
      if (shared != null) {
        shared.refusals.callClosed(Connection.of(call), "", e.getStatus());
      }
      call.close(e.getStatus(), new Metadata());
      return new ServerCall.Listener<>() {};
    }
    open.incrementAndGet(); // A connection's calls all start on its one thread.
    AtomicLong received = new AtomicLong();
    InboundMeter.listen(
        bytes -> {
          long total = received.addAndGet(bytes);
          if (total > (shared == null ? HEALTH_BYTES : REFLECTION_BYTES)) {
            // The transport turns this into the stream's failure.
            throw Status.RESOURCE_EXHAUSTED
                .withDescription("the request is too long")
                .asRuntimeException();
          }
        });
    return new SimpleForwardingServerCallListener<>(next.startCall(call, headers)) {
      @Override
      public void onComplete() {
        refund.run();
        open.decrementAndGet();
        super.onComplete();
      }

      @Override
      public void onCancel() {
        refund.run();
        open.decrementAndGet();
        super.onCancel();
      }
    };
  }

  /** Charges for the call's window, and returns the task that releases it. */
  private static Runnable admit(SharedState shared, ServerCall<?, ?> call, Metadata headers)
      throws StatusException {
    Credentials credentials = Credentials.of(headers, call.getAttributes());
    Caller caller = shared.authenticate(credentials);
    MemoryBudget.Account account = shared.accountOf(caller, Connection.of(call).account);
    if (!shared.budget.receive(account, CallAdmission.WINDOW_BYTES)) {
      throw CallAdmission.TOO_MUCH.asException();
    }
    shared.keep(Connection.of(call), caller, credentials);
    return () -> shared.budget.received(account, CallAdmission.WINDOW_BYTES);
  }
}
