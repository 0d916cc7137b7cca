package org.splicesig.grpc.transport;

import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.ServerStreamTracer;
import java.util.concurrent.TimeoutException;
import java.util.function.LongConsumer;

/**
 * Reports a call's request bytes as they arrive. gRPC gathers a whole message before a handler sees
 * it, so without this a client could hold any amount of memory in unfinished ones. A compressed
 * message counts at the larger of its two sizes.
 */
public final class InboundMeter extends ServerStreamTracer {
  private InboundMeter() {}

  private static final Context.Key<InboundMeter> KEY = Context.key("splicesig-inbound");

  /** Shared, because an overloaded server resets thousands of calls a second. */
  @SuppressWarnings("StaticAssignmentOfThrowable") // It is never thrown.
  private static final TimeoutException RESET = new TimeoutException("the server reset the call");

  private volatile LongConsumer onBytes = bytes -> {};
  private volatile Runnable reset = () -> {};

  // The current message's sizes. With a direct executor, only the connection's thread counts.
  private long wire;
  private long inflated;

  public static ServerStreamTracer.Factory factory() {
    return new ServerStreamTracer.Factory() {
      @Override
      public ServerStreamTracer newServerStreamTracer(String method, Metadata headers) {
        return new InboundMeter();
      }
    };
  }

  /** Sets the listener of the call that is starting on this thread, before it requests anything. */
  public static void listen(LongConsumer onBytes) {
    KEY.get().onBytes = onBytes;
  }

  /**
   * Returns a task that resets the call now starting on this thread, dropping its unsent responses.
   * Closing would not do, because the status is queued behind those responses.
   */
  public static Runnable resetter() {
    return KEY.get().reset;
  }

  @Override
  public Context filterContext(Context context) {
    Context.CancellableContext parent = context.withValue(KEY, this).withCancellation();
    // gRPC resets a stream whose context is cancelled only if the cause is a timeout.
    reset = () -> parent.cancel(RESET);
    return parent;
  }

  @Override
  public void inboundMessage(int number) {
    wire = 0;
    inflated = 0;
  }

  @Override
  public void inboundWireSize(long bytes) {
    add(bytes, 0);
  }

  @Override
  public void inboundUncompressedSize(long bytes) {
    add(0, bytes);
  }

  private void add(long moreWire, long moreInflated) {
    long before = Math.max(wire, inflated);
    wire += moreWire;
    inflated += moreInflated;
    long growth = Math.max(wire, inflated) - before;
    if (growth > 0) {
      onBytes.accept(growth);
    }
  }
}
