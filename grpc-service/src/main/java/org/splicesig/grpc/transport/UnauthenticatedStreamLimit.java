package org.splicesig.grpc.transport;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http2.Http2ConnectionHandler;

/**
 * Closes a connection that has many streams before it has shown credentials. gRPC keeps a refused
 * call's stream, about a kilobyte, until the peer ends its own side, and no handler sees it.
 */
final class UnauthenticatedStreamLimit extends ChannelInboundHandlerAdapter {
  private static final int MOST = 64;

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Nothing is left to do if closing fails.
  public void channelRead(ChannelHandlerContext context, Object bytes) {
    context.fireChannelRead(bytes);
    Http2ConnectionHandler http2 = context.pipeline().get(Http2ConnectionHandler.class);
    // What was just read may have had credentials, which removes this handler.
    if (!context.isRemoved() && http2 != null && http2.connection().numActiveStreams() > MOST) {
      context.close();
    }
  }
}
