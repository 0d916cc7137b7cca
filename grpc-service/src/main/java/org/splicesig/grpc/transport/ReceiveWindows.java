package org.splicesig.grpc.transport;

import io.grpc.Attributes;
import io.netty.channel.Channel;
import io.netty.handler.codec.http2.Http2Connection;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Stream;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Widens the HTTP/2 receive windows of one connection, and of chosen streams on it. gRPC can only
 * give all of a server's connections and streams the same window. Thread-safe.
 */
public final class ReceiveWindows {
  /** The id that HTTP/2 gives to the connection as a whole. */
  public static final int CONNECTION = 0;

  static final Attributes.Key<ReceiveWindows> KEY = Attributes.Key.create("splicesig-windows");

  private final Channel channel;

  ReceiveWindows(Channel channel) {
    this.channel = channel;
  }

  /** Returns null for a connection that {@link ConnectionLimit} does not count. */
  public static @Nullable ReceiveWindows of(Attributes transport) {
    return transport.get(KEY);
  }

  /** Returns the connection's thread. */
  public Executor eventLoop() {
    return channel.eventLoop();
  }

  /** Returns the stream id of the call that is starting on the connection's thread. */
  public int startingStream() {
    return http2().remote().lastStreamCreated();
  }

  /** Lets the client send this many more bytes ahead from now on, unless the stream has ended. */
  public void widen(int streamId, int bytes) {
    channel.eventLoop().execute(() -> widenNow(streamId, bytes));
  }

  private void widenNow(int streamId, int bytes) {
    Http2Stream stream = channel.isActive() ? http2().stream(streamId) : null;
    if (stream != null) {
      try {
        http2().local().flowController().incrementWindowSize(stream, bytes);
        channel.flush();
      } catch (Http2Exception e) {
        channel.pipeline().fireExceptionCaught(e);
      }
    }
  }

  private Http2Connection http2() {
    return channel.pipeline().get(Http2ConnectionHandler.class).connection();
  }
}
