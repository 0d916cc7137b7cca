package org.splicesig.grpc.server;

import com.google.protobuf.MessageLite;
import io.grpc.Attributes;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import org.splicesig.grpc.transport.InboundMeter;

/** A stream with no transport, so that a test decides when each of its events happens. */
final class DirectStream<R> extends ServerCall<byte[], R> {
  final BlockingQueue<R> responses = new LinkedBlockingQueue<>();
  final CompletableFuture<Status> status = new CompletableFuture<>();

  /** Runs when the call asks for a frame, which is between admitting one and accepting it. */
  Runnable onRequest = () -> {};

  /** False for a client that reads nothing. */
  volatile boolean ready = true;

  volatile Thread lastSender;

  private final MethodDescriptor<byte[], R> method;
  private final Attributes connection;
  private final Call<?, R> call;

  /** Streams with the same {@code connection} share an account. */
  @SuppressWarnings("unchecked") // Only its name and type are read.
  DirectStream(
      MethodDescriptor<?, ?> method,
      Attributes connection,
      Function<ServerCall<byte[], R>, Call<?, R>> handler) {
    this.method = (MethodDescriptor<byte[], R>) method;
    this.connection = connection;
    Context metered =
        InboundMeter.factory()
            .newServerStreamTracer("", new Metadata())
            .filterContext(Context.ROOT);
    Context outer = metered.attach();
    try {
      call = handler.apply(this).start();
    } finally {
      metered.detach(outer);
    }
  }

  static Attributes connection() {
    return Connection.filter().transportReady(Attributes.EMPTY);
  }

  void receive(MessageLite frame) {
    call.onMessage(frame.toByteArray());
  }

  void cancel() {
    call.onCancel();
  }

  @Override
  public void request(int frames) {
    onRequest.run();
  }

  @Override
  public void sendHeaders(Metadata headers) {}

  @Override
  public void sendMessage(R response) {
    lastSender = Thread.currentThread();
    responses.add(response);
  }

  @Override
  public boolean isReady() {
    return ready;
  }

  @Override
  public void close(Status closed, Metadata trailers) {
    status.complete(closed);
  }

  @Override
  public boolean isCancelled() {
    return false;
  }

  @Override
  public Attributes getAttributes() {
    return connection;
  }

  @Override
  public MethodDescriptor<byte[], R> getMethodDescriptor() {
    return method;
  }
}
