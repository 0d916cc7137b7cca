package org.splicesig.cli;

import io.grpc.Server;
import io.grpc.ServerCallHandler;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.Function;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.proto.v1.ErrorCode;
import org.splicesig.proto.v1.ItemError;
import org.splicesig.proto.v1.ListKeysResponse;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.SignStreamRequest;
import org.splicesig.proto.v1.SignStreamResponse;
import org.splicesig.proto.v1.VerifyResult;
import org.splicesig.proto.v1.VerifyStreamRequest;
import org.splicesig.proto.v1.VerifyStreamResponse;

/** Answers every item as a server from before lists answers a list, whose field it skips. */
final class ServerWithoutLists implements AutoCloseable {
  private static final ItemError NO_CONTENT =
      ItemError.newBuilder()
          .setCode(ErrorCode.ERROR_CODE_INVALID_ITEM)
          .setMessage("the item has neither a message nor a digest")
          .build();

  private final Server server;

  ServerWithoutLists() throws IOException {
    server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .addService(
                ServerServiceDefinition.builder(Methods.SIGNING)
                    .addMethod(
                        Methods.LIST_KEYS,
                        answering(request -> ListKeysResponse.getDefaultInstance()))
                    .addMethod(Methods.SIGN_STREAM, answering(ServerWithoutLists::sign))
                    .build())
            .addService(
                ServerServiceDefinition.builder(Methods.VERIFICATION)
                    .addMethod(Methods.VERIFY_STREAM, answering(ServerWithoutLists::verify))
                    .build())
            .build()
            .start();
  }

  String address() {
    return "127.0.0.1:" + server.getPort();
  }

  private static SignStreamResponse sign(SignStreamRequest request) {
    SignStreamResponse.Builder response = SignStreamResponse.newBuilder();
    for (int i = 0; i < request.getItemsCount(); i++) {
      response.addResults(SignResult.newBuilder().setError(NO_CONTENT));
    }
    return response.build();
  }

  private static VerifyStreamResponse verify(VerifyStreamRequest request) {
    VerifyStreamResponse.Builder response = VerifyStreamResponse.newBuilder();
    for (var item : request.getItemsList()) {
      response.addResults(VerifyResult.newBuilder().setId(item.getId()).setError(NO_CONTENT));
    }
    return response.build();
  }

  private static <Q, R> ServerCallHandler<Q, R> answering(Function<Q, R> answer) {
    return ServerCalls.asyncBidiStreamingCall(
        responses ->
            new StreamObserver<Q>() {
              @Override
              public void onNext(Q request) {
                responses.onNext(answer.apply(request));
              }

              @Override
              public void onError(Throwable cancelled) {}

              @Override
              public void onCompleted() {
                responses.onCompleted();
              }
            });
  }

  @Override
  public void close() {
    server.shutdownNow();
  }
}
