package org.splicesig.benchmarks.soak;

import io.grpc.Drainable;
import io.grpc.KnownLength;
import io.grpc.MethodDescriptor;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;
import org.splicesig.proto.v1.VerifyStreamRequest;

/** A request's unanswered items, for gRPC to copy once, straight into its buffers. */
@SuppressWarnings("InputStreamSlowMultibyteRead") // gRPC only drains it.
final class UnansweredItems extends InputStream implements KnownLength, Drainable {
  static final MethodDescriptor.Marshaller<UnansweredItems> MARSHALLER =
      new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(UnansweredItems request) {
          return request;
        }

        @Override
        public UnansweredItems parse(InputStream request) {
          throw new AssertionError("a client parses no requests");
        }
      };

  private static final byte[] FORCE =
      VerifyStreamRequest.newBuilder().setForceAll(true).build().toByteArray();

  private final AnswerChecker.@Nullable Request request;
  private final boolean forces;

  /** With no request, it is a force alone. */
  UnansweredItems(AnswerChecker.@Nullable Request request, boolean forces) {
    this.request = request;
    this.forces = forces;
  }

  @Override
  public int available() {
    int items = request == null ? 0 : request.frame().length(request.waiting());
    return items + (forces ? FORCE.length : 0);
  }

  @Override
  public int drainTo(OutputStream out) throws IOException {
    if (request != null) {
      request.frame().write(request.serial(), request.waiting(), out);
    }
    if (forces) {
      out.write(FORCE);
    }
    return available();
  }

  @Override
  public int read() {
    throw new AssertionError("gRPC drains what it can");
  }
}
