package org.splicesig.grpc.client;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.splicesig.grpc.wire.Wire;

/**
 * One gRPC stream of a route. The transport's events are handed to the client's thread, which does
 * everything else.
 *
 * @param <I> the items
 * @param <Q> a frame sent
 * @param <R> a frame received
 */
final class RouteStream<I extends PendingItem<?>, Q, R> extends ClientCall.Listener<R> {
  /** How many responses may wait for the client's thread. */
  private static final int READ_AHEAD = 8;

  final @Nullable String authorization;
  private final ClientEngine<I> engine;
  private final ClientRoute<I> route;
  private final StreamProtocol<I, Q, R> protocol;
  private final ClientCall<Q, R> call;
  private boolean over;

  /** When the stream first became ready to send, or -1 if it has not. */
  long connectedAt = -1;

  /** The messages that the server advises for a frame, or 0 if it has not. */
  volatile int advisedMessages;

  long sentAt;

  /** When the server last answered, or was sent something while it owed no answer. */
  long silentSince;

  RouteStream(
      ClientEngine<I> engine,
      ClientRoute<I> route,
      StreamProtocol<I, Q, R> protocol,
      Metadata headers) {
    this.engine = engine;
    this.route = route;
    this.protocol = protocol;
    authorization = headers.get(Wire.AUTHORIZATION);
    call = engine.link.channel.newCall(protocol.method(), CallOptions.DEFAULT);
  }

  void start(Metadata headers) {
    call.start(this, headers);
    call.request(READ_AHEAD);
  }

  boolean isReady() {
    boolean ready = call.isReady();
    if (ready && connectedAt < 0) {
      connectedAt = engine.now();
    }
    return ready;
  }

  void send(List<I> items, List<I> forced, int longestList) {
    sentAt = engine.now();
    if (protocol.isAnswered()) {
      silentSince = sentAt;
    }
    protocol.write(items, forced, longestList).forEach(call::sendMessage);
  }

  boolean isAnswered() {
    return protocol.isAnswered();
  }

  boolean awaitsLargeFrame() {
    return protocol.awaitsLargeFrame();
  }

  List<I> unanswered() {
    return protocol.unanswered();
  }

  /** Half-closes the stream, once no more answers are needed from it. */
  void finish() {
    over = true;
    call.halfClose();
    call.request(Integer.MAX_VALUE - READ_AHEAD);
  }

  /** Cancels the stream, and reports the status to the route. */
  void abort(Status status) {
    call.cancel(status.getDescription(), status.asException());
    ended(status);
  }

  private void ended(Status status) {
    if (!over) {
      over = true;
      route.ended(this, status);
    }
  }

  private void read(R frame) {
    if (over) {
      return;
    }
    silentSince = engine.now();
    call.request(1);
    try {
      protocol.read(frame, route);
    } catch (StatusException e) {
      abort(e.getStatus());
    }
  }

  @Override
  public void onHeaders(Metadata headers) {
    String advice = headers.get(Wire.FRAME_MESSAGES);
    if (advice != null && advice.matches("[1-9][0-9]{0,8}")) {
      advisedMessages = Integer.parseInt(advice);
    }
  }

  @Override
  public void onMessage(R frame) {
    engine.later(() -> read(frame));
  }

  @Override
  public void onReady() {
    engine.later(() -> {}); // Every step sends what it can.
  }

  @Override
  public void onClose(Status status, Metadata trailers) {
    engine.later(() -> ended(status));
  }
}
