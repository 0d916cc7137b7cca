package org.splicesig.grpc.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.netty.NettyServerBuilder;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.splicesig.ManualTime;

/** Serves one streaming method, and leaves every answer to the test. */
final class ScriptedServer<Q, R> implements AutoCloseable {
  record Frame<Q, R>(Q request, Metadata headers, ServerCall<Q, R> call) {
    void answer(R response) {
      call.sendMessage(response);
    }

    void end(Status status) {
      call.close(status, new Metadata());
    }
  }

  private final BlockingQueue<Frame<Q, R>> frames = new LinkedBlockingQueue<>();
  private final Server server;

  ScriptedServer(MethodDescriptor<Q, R> method) throws IOException {
    server =
        NettyServerBuilder.forAddress(Fixtures.loopback(0))
            .addService(
                ServerServiceDefinition.builder(method.getServiceName())
                    .addMethod(method, this::open)
                    .build())
            .build()
            .start();
  }

  private ServerCall.Listener<Q> open(ServerCall<Q, R> call, Metadata headers) {
    call.sendHeaders(new Metadata());
    call.request(Integer.MAX_VALUE);
    return new ServerCall.Listener<>() {
      @Override
      public void onMessage(Q request) {
        frames.add(new Frame<>(request, headers, call));
      }
    };
  }

  String address() {
    return "127.0.0.1:" + server.getPort();
  }

  Frame<Q, R> next() throws InterruptedException {
    return Objects.requireNonNull(frames.poll(10, SECONDS), "the client sent no further frame");
  }

  /**
   * Returns the next frame, and meanwhile moves the client's clock so that its retries fall due.
   */
  Frame<Q, R> nextRetry(ManualTime time) throws InterruptedException {
    for (int i = 0; i < 1000; i++) {
      Frame<Q, R> frame = frames.poll(10, MILLISECONDS);
      if (frame != null) {
        return frame;
      }
      time.advance(Duration.ofMillis(10));
    }
    throw new AssertionError("the client did not try again");
  }

  @Override
  public void close() {
    server.shutdownNow();
  }
}
