package org.splicesig.benchmarks;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.ByteString;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.proto.v1.SignRequest;
import org.splicesig.proto.v1.SignResponse;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.SignStreamRequest;
import org.splicesig.proto.v1.SignStreamResponse;

/**
 * A baseline for the transport's cost: a service with the real one's signing methods and Netty
 * settings, which answers every item with the same ready-made bytes.
 */
final class EchoService implements AutoCloseable {
  private final Server server;
  private volatile SignResult result = SignResult.getDefaultInstance();

  EchoService(InetSocketAddress address) throws IOException {
    server =
        NettyServerBuilder.forAddress(address)
            .directExecutor()
            .maxConcurrentCallsPerConnection(2048)
            .flowControlWindow(512 << 10)
            .addService(
                ServerServiceDefinition.builder(Methods.SIGNING)
                    .addMethod(Methods.SIGN, ServerCalls.asyncUnaryCall(this::sign))
                    .addMethod(
                        Methods.SIGN_STREAM, ServerCalls.asyncBidiStreamingCall(this::signStream))
                    .build())
            .build()
            .start();
  }

  InetSocketAddress address() {
    return (InetSocketAddress) server.getListenSockets().get(0);
  }

  /** Sets the length of the signatures to answer with, and returns one. */
  @CanIgnoreReturnValue
  byte[] answerWith(int bytes) {
    byte[] signature = new byte[bytes];
    new Random(bytes).nextBytes(signature);
    result = SignResult.newBuilder().setSignature(ByteString.copyFrom(signature)).build();
    return signature;
  }

  private List<SignResult> results(int items) {
    return Collections.nCopies(items, result);
  }

  private void sign(SignRequest request, StreamObserver<SignResponse> out) {
    out.onNext(SignResponse.newBuilder().addAllResults(results(request.getItemsCount())).build());
    out.onCompleted();
  }

  private StreamObserver<SignStreamRequest> signStream(StreamObserver<SignStreamResponse> out) {
    return new StreamObserver<>() {
      @Override
      public void onNext(SignStreamRequest frame) {
        out.onNext(
            SignStreamResponse.newBuilder().addAllResults(results(frame.getItemsCount())).build());
      }

      @Override
      public void onError(Throwable cause) {
        // The client sees its own failure.
      }

      @Override
      public void onCompleted() {
        out.onCompleted();
      }
    };
  }

  @Override
  public void close() {
    server.shutdownNow();
  }
}
