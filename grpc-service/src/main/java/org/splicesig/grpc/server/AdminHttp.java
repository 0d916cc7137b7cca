package org.splicesig.grpc.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.splicesig.grpc.transport.ConnectionLimit;

/**
 * Serves {@code /metrics}, and {@code /health} with an optional {@code /NAME}, in plain HTTP.
 *
 * <p>A connection carries one request and holds no thread, and at the limit the oldest is closed.
 * So connections that are idle, half sent or unread cannot fail a probe or use up the open files.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing is left to do if closing fails.
final class AdminHttp implements AutoCloseable {
  /** Kept low, since each connection may hold a whole unread scrape. */
  static final int CONNECTIONS = 64;

  private static final String HEALTH = "/health";

  // Separate threads, so that a probe waits neither for gRPC traffic nor for a scrape.
  private final EventLoopGroup loop =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("splicesig-admin", true), NioIoHandler.newFactory());
  private final ExecutorService scraper =
      Executors.newSingleThreadExecutor(new DefaultThreadFactory("splicesig-scrape", true));

  private final Health health;
  private final Metrics metrics;
  private final InetSocketAddress address;

  /** Starts listening. A connection is closed once it is as old as {@code patience}. */
  AdminHttp(InetSocketAddress address, Health health, Metrics metrics, Duration patience)
      throws IOException {
    this.health = health;
    this.metrics = metrics;
    ChannelFuture bound =
        new ServerBootstrap()
            .group(loop)
            .channelFactory(ConnectionLimit.ofUnauthenticated(CONNECTIONS))
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    Future<?> late =
                        loop.schedule(
                            () -> channel.close(), patience.toNanos(), TimeUnit.NANOSECONDS);
                    channel.closeFuture().addListener(closed -> late.cancel(false));
                    channel.pipeline().addLast(new HttpServerCodec(), new Exchange());
                  }
                })
            .bind(address)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      close();
      throw new IOException(bound.cause());
    }
    this.address = (InetSocketAddress) bound.channel().localAddress();
  }

  InetSocketAddress address() {
    return address;
  }

  /** Reads a connection's first request to its end, and ignores any body. */
  private final class Exchange extends SimpleChannelInboundHandler<HttpObject> {
    private String target = "";
    private boolean answered;

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpObject part) {
      if (answered) {
        return;
      }
      if (part instanceof HttpRequest request) {
        target = request.uri();
      }
      boolean broken = part.decoderResult().isFailure();
      if (broken || part instanceof LastHttpContent) {
        answered = true;
        context.channel().config().setAutoRead(false); // The codec would note each later request.
        answer(context.channel(), broken ? null : pathOf(target));
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
      context.close();
      if (failure instanceof Error) { // An exception is the peer's doing, such as a reset.
        Service.LOG.log(Level.ERROR, "a request to admin.http failed", failure);
      }
    }
  }

  private static @Nullable String pathOf(String target) {
    try {
      return new URI(target).getPath();
    } catch (URISyntaxException e) {
      return null;
    }
  }

  private void answer(Channel channel, @Nullable String path) {
    if (path == null) {
      reply(channel, HttpResponseStatus.BAD_REQUEST, "not a valid HTTP request\n");
      return;
    }
    if (path.equals("/metrics")) {
      scraper.execute(() -> scrape(channel));
      return;
    }
    Optional<Boolean> serving =
        (path + "/").startsWith(HEALTH + "/")
            ? health.isServing(path.substring(Math.min(path.length(), HEALTH.length() + 1)))
            : Optional.empty();
    if (serving.isEmpty()) {
      reply(channel, HttpResponseStatus.NOT_FOUND, "try /metrics or /health\n");
    } else if (serving.get()) {
      reply(channel, HttpResponseStatus.OK, "SERVING\n");
    } else {
      reply(channel, HttpResponseStatus.SERVICE_UNAVAILABLE, "NOT_SERVING\n");
    }
  }

  private void scrape(Channel channel) {
    try {
      if (channel.isActive()) {
        reply(channel, HttpResponseStatus.OK, metrics.scrape());
      }
    } catch (RuntimeException e) {
      Service.LOG.log(Level.ERROR, "a scrape failed", e);
      channel.close();
    }
  }

  /** The codec leaves out the body if the request was HEAD. */
  private static void reply(Channel channel, HttpResponseStatus status, String text) {
    byte[] body = text.getBytes(UTF_8);
    FullHttpResponse response =
        new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(body));
    response
        .headers()
        .set(HttpHeaderNames.CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")
        .set(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE)
        .setInt(HttpHeaderNames.CONTENT_LENGTH, body.length);
    channel
        .writeAndFlush(response)
        .addListener(ChannelFutureListener.FIRE_EXCEPTION_ON_FAILURE)
        .addListener(ChannelFutureListener.CLOSE);
  }

  /** Returns once the port is free. */
  @Override
  public void close() {
    scraper.shutdownNow();
    loop.shutdownGracefully(0, 0, TimeUnit.SECONDS).awaitUninterruptibly();
  }
}
