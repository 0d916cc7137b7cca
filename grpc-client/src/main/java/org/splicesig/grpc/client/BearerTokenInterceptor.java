package org.splicesig.grpc.client;

import io.grpc.CallCredentials;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.MethodDescriptor;
import io.grpc.StatusException;
import java.util.concurrent.Executor;

/** Adds a bearer token to each call on a channel. */
final class BearerTokenInterceptor extends CallCredentials implements ClientInterceptor {
  private final ClientChannel link;

  BearerTokenInterceptor(ClientChannel link) {
    this.link = link;
  }

  @Override
  public <Q, R> ClientCall<Q, R> interceptCall(
      MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
    return next.newCall(method, options.withCallCredentials(this));
  }

  @Override
  public void applyRequestMetadata(RequestInfo request, Executor executor, MetadataApplier call) {
    // The supplier may block, and the current thread may be an event loop.
    executor.execute(() -> apply(call));
  }

  private void apply(MetadataApplier call) {
    try {
      call.apply(link.headers());
    } catch (StatusException e) {
      call.fail(e.getStatus());
    }
  }
}
