package org.splicesig.grpc.server;

import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.ServerStreamTracer;
import java.util.function.LongConsumer;

/**
 * Reports a call's request bytes as they arrive. gRPC gathers a whole message before a handler sees
 * it, so without this a client could hold any amount of memory in unfinished ones.
 */
final class InboundMeter extends ServerStreamTracer {
  private static final Context.Key<InboundMeter> KEY = Context.key("splicesig-inbound");

  private volatile LongConsumer onBytes = bytes -> {};

  static ServerStreamTracer.Factory factory() {
    return new ServerStreamTracer.Factory() {
      @Override
      public ServerStreamTracer newServerStreamTracer(String method, Metadata headers) {
        return new InboundMeter();
      }
    };
  }

  /** Sets the listener of the call that is starting on this thread, before it requests anything. */
  static void listen(LongConsumer onBytes) {
    KEY.get().onBytes = onBytes;
  }

  @Override
  public Context filterContext(Context context) {
    return context.withValue(KEY, this);
  }

  @Override
  public void inboundWireSize(long bytes) {
    onBytes.accept(bytes);
  }
}
