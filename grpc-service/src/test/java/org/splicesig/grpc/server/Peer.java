package org.splicesig.grpc.server;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.protobuf.ByteString;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ChannelCredentials;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptors;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.proto.v1.ListedMessages;
import org.splicesig.proto.v1.SignItem;
import org.splicesig.proto.v1.SignRequest;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.SignStreamRequest;
import org.splicesig.proto.v1.VerifyItem;
import org.splicesig.proto.v1.VerifyRequest;
import org.splicesig.proto.v1.VerifyResult;

/** A client that speaks the raw protocol over a connection of its own. */
final class Peer implements AutoCloseable {
  private final ManagedChannel connection;
  final Channel channel;

  Peer(InetSocketAddress address, ChannelCredentials transport, String authorization) {
    connection =
        Grpc.newChannelBuilderForAddress("127.0.0.1", address.getPort(), transport)
            .maxInboundMessageSize(64 << 20)
            .build();
    Metadata headers = new Metadata();
    if (authorization != null) {
      headers.put(Wire.AUTHORIZATION, authorization);
    }
    channel =
        ClientInterceptors.intercept(
            connection, MetadataUtils.newAttachHeadersInterceptor(headers));
  }

  Peer(InetSocketAddress address, String token) {
    this(address, InsecureChannelCredentials.create(), token == null ? null : "Bearer " + token);
  }

  static SignItem.Builder item(String message) {
    return SignItem.newBuilder().setMessage(ByteString.copyFromUtf8(message));
  }

  static List<SignItem> items(int count) {
    return IntStream.range(0, count).mapToObj(i -> item("m" + i).build()).toList();
  }

  static SignStreamRequest frame(int count) {
    return SignStreamRequest.newBuilder().addAllItems(items(count)).build();
  }

  static VerifyItem.Builder claim(String message, SignResult signed) {
    return VerifyItem.newBuilder()
        .setSigner("default")
        .setMessage(ByteString.copyFromUtf8(message))
        .setSignature(signed.getSignature());
  }

  /** Returns a list of the messages that {@link #items} has. */
  static ListedMessages.Builder listed(int count) {
    return ListedMessages.newBuilder()
        .addAllMessages(items(count).stream().map(SignItem::getMessage).toList());
  }

  static SignItem.Builder listItem(int count) {
    return SignItem.newBuilder().setList(listed(count));
  }

  static VerifyItem.Builder listClaim(int count, SignResult signed) {
    return VerifyItem.newBuilder()
        .setSigner("default")
        .setList(listed(count))
        .setBundle(signed.getBundle());
  }

  static Status.Code codeOf(Runnable call) {
    return assertThrows(StatusRuntimeException.class, call::run).getStatus().getCode();
  }

  /** Waits for something that another thread or process will bring about. */
  static void await(BooleanSupplier condition) {
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
    while (!condition.getAsBoolean()) {
      assertTrue(System.nanoTime() - deadline < 0, "it never happened");
      java.util.concurrent.locks.LockSupport.parkNanos(5_000_000);
    }
  }

  <Q, R> R call(MethodDescriptor<Q, R> method, Q request) {
    return ClientCalls.blockingUnaryCall(
        channel, method, CallOptions.DEFAULT.withDeadlineAfter(1, TimeUnit.MINUTES), request);
  }

  List<SignResult> sign(List<SignItem> items) {
    return call(Methods.SIGN, SignRequest.newBuilder().addAllItems(items).build()).getResultsList();
  }

  SignResult sign(SignItem.Builder item) {
    return sign(List.of(item.build())).get(0);
  }

  VerifyResult verify(VerifyItem.Builder item) {
    return call(Methods.VERIFY, VerifyRequest.newBuilder().addItems(item).build()).getResults(0);
  }

  ServingStatus health(String name) {
    return HealthGrpc.newBlockingStub(channel)
        .check(HealthCheckRequest.newBuilder().setService(name).build())
        .getStatus();
  }

  <Q, R> Open<Q, R> open(MethodDescriptor<Q, R> method) {
    return open(method, CallOptions.DEFAULT).read();
  }

  /** Opens a call that reads nothing until told to. */
  <Q, R> Open<Q, R> open(MethodDescriptor<Q, R> method, CallOptions options) {
    Open<Q, R> open = new Open<>(channel.newCall(method, options));
    open.call.start(open, new Metadata());
    return open;
  }

  @Override
  public void close() {
    connection.shutdownNow();
  }

  static final class Open<Q, R> extends ClientCall.Listener<R> {
    final ClientCall<Q, R> call;
    final BlockingQueue<R> responses = new LinkedBlockingQueue<>();
    final CompletableFuture<Status> status = new CompletableFuture<>();

    Open(ClientCall<Q, R> call) {
      this.call = call;
    }

    Open<Q, R> read() {
      call.request(Integer.MAX_VALUE);
      return this;
    }

    R ask(Q request) throws InterruptedException {
      call.sendMessage(request);
      return responses.take();
    }

    Status.Code code() {
      return status.join().getCode();
    }

    @Override
    public void onMessage(R response) {
      responses.add(response);
    }

    @Override
    public void onClose(Status closed, Metadata trailers) {
      status.complete(closed);
    }
  }
}
