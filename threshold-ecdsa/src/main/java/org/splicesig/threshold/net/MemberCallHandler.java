package org.splicesig.threshold.net;

import com.google.protobuf.ByteString;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.Status;
import io.grpc.StatusException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.splicesig.grpc.addon.MemberChannels;
import org.splicesig.grpc.transport.InboundMeter;

/** Serves one gRPC method to a list of members, and refuses others before reading a request. */
public final class MemberCallHandler<Q, R> implements ServerCallHandler<Q, R> {
  /** This limit and the next apply to each caller, so that none can crowd out another. */
  private static final int MOST_CALLS = 128;

  private static final int MOST_BYTES = 48 << 20;

  private static final Status TOO_LONG =
      Status.INVALID_ARGUMENT.withDescription("the request is too long");

  /** Runs on an event loop, so it must not wait. */
  public interface Handler<Q, R> {
    /**
     * The future is cancelled if the call ends first.
     *
     * @param caller the caller's index in the list of allowed callers
     */
    CompletableFuture<R> answer(Q request, int caller) throws StatusException;
  }

  final MethodDescriptor<Q, R> method;
  final List<Contact> callers;
  private final List<ByteString> keys;
  private final List<Semaphore> callPermits;
  private final Handler<Q, R> handler;

  public MemberCallHandler(
      MethodDescriptor<Q, R> method, List<Contact> callers, Handler<Q, R> handler) {
    this.method = method;
    this.callers = callers;
    this.handler = handler;
    keys = callers.stream().map(Contact::key).toList();
    callPermits =
        callers.stream()
            .map(
                caller ->
                    new Semaphore(
                        Math.min(MOST_CALLS, MOST_BYTES / ThresholdRpc.requestBytes(method))))
            .toList();
  }

  @Override
  public ServerCall.Listener<Q> startCall(ServerCall<Q, R> call, Metadata headers) {
    int caller = keys.indexOf(PinnedKeys.keyOf(call.getAttributes()));
    if (caller < 0) {
      return refuse(
          call,
          Status.PERMISSION_DENIED.withDescription("its roster gives this identity another role"));
    }
    if (!callPermits.get(caller).tryAcquire()) {
      return refuse(call, Status.RESOURCE_EXHAUSTED.withDescription("too many calls are open"));
    }
    Open open = new Open(call, caller);
    InboundMeter.listen(open::arrived);
    // Request every message: one left waiting in the transport would escape the size count.
    call.request(Integer.MAX_VALUE);
    return open;
  }

  private ServerCall.Listener<Q> refuse(ServerCall<Q, R> call, Status status) {
    call.close(status, new Metadata());
    return new ServerCall.Listener<>() {};
  }

  private final class Open extends ServerCall.Listener<Q> {
    private final ServerCall<Q, R> call;
    private final int caller;
    private long bytes;
    private boolean taken;
    private @Nullable CompletableFuture<R> answer;

    Open(ServerCall<Q, R> call, int caller) {
      this.call = call;
      this.caller = caller;
    }

    /** Enforces this method's request size, since gRPC has only one limit for all methods. */
    void arrived(long more) {
      bytes += more;
      if (bytes > ThresholdRpc.requestBytes(method)) {
        if (answer != null) {
          throw TOO_LONG.asRuntimeException(); // The transport resets the stream.
        }
        reject(TOO_LONG);
      }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The callback takes the failure.
    public void onMessage(Q request) {
      if (!taken) {
        taken = true;
        try {
          answer = handler.answer(request, caller);
          answer.whenComplete(this::reply);
        } catch (StatusException e) {
          reply(null, e);
        }
      }
    }

    @Override
    public void onHalfClose() {
      reject(Status.INVALID_ARGUMENT.withDescription("no request was sent"));
    }

    private void reject(Status why) {
      if (!taken) {
        taken = true;
        reply(null, why.asException());
      }
    }

    private void reply(@Nullable R response, @Nullable Throwable failure) {
      if (response != null) {
        call.sendHeaders(new Metadata());
        call.sendMessage(response);
      }
      call.close(MemberChannels.status(failure), new Metadata());
    }

    @Override
    public void onCancel() {
      callPermits.get(caller).release();
      if (answer != null) {
        answer.cancel(false);
      }
    }

    @Override
    public void onComplete() {
      callPermits.get(caller).release();
    }
  }
}
