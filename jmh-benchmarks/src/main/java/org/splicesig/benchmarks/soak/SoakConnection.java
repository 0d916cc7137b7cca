package org.splicesig.benchmarks.soak;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.netty.NettyChannelBuilder;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.splicesig.benchmarks.soak.AnswerChecker.Request;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.VerifyResult;

/** One client's connection, and the requests that are waiting on it. For the loop's thread only. */
final class SoakConnection {
  /** What the server allows on a connection, beyond which HTTP/2 makes a client wait. */
  private static final int CALLS = 2048;

  /** The frames between are deferred. */
  private static final int FORCE_EVERY = 2;

  private static final ByteBufAllocator BUFFERS = residentPool();

  private final SoakClient client;
  private final AnswerChecker ledger;
  private final RequestPool stock;
  private final Runnable onProgress;
  private final ManagedChannel channel;
  private final Metadata headers = new Metadata();
  private final Queue<Request> streamed = new ArrayDeque<>();
  private final Set<Request> called = Collections.newSetFromMap(new IdentityHashMap<>());
  private volatile @Nullable NioSocketChannel socket;
  private @Nullable ClientCall<UnansweredItems, ?> stream;
  private long frames;
  private boolean cut;

  SoakConnection(
      SoakClient client, Generator generator, EventLoopGroup loop, InetSocketAddress server) {
    this.client = client;
    ledger = generator.ledger;
    stock = generator.stock;
    onProgress = generator::sendWhatFits;
    headers.put(Wire.AUTHORIZATION, "Bearer " + SoakServerFiles.token(client.name()));
    channel =
        NettyChannelBuilder.forAddress(server)
            .usePlaintext()
            .eventLoopGroup(loop)
            .channelFactory(() -> socket = new NioSocketChannel())
            .withOption(ChannelOption.ALLOCATOR, BUFFERS)
            .executor(loop)
            .disableRetry()
            .build();
  }

  /**
   * Returns a pool that holds the most calls that can be open, in memory that is already mapped. A
   * pool that grows spends the generator's thread on page faults just when a backlog begins. The
   * thread then reads no answers for seconds, and the server would be blamed.
   */
  private static ByteBufAllocator residentPool() {
    // One chunk of 2^14 pages of 64 KiB, and no thread caches.
    ByteBufAllocator pool = new PooledByteBufAllocator(true, 0, 1, 64 << 10, 14, 0, 0, false);
    ByteBuf unused = pool.directBuffer(1); // Never released, or the empty chunk would be freed.
    pool.directBuffer(768 << 20).setZero(0, 768 << 20).release();
    return pool;
  }

  /** Returns whether the transport would take a request now, and not just buffer it. */
  boolean isReady(boolean unary) {
    return unary ? called.size() < CALLS : stream().isReady();
  }

  void send(Request request) {
    boolean unary = request.unary();
    boolean signs = !client.key.isEmpty();
    boolean forces = !unary && !signs && ++frames % FORCE_EVERY == 0;
    UnansweredItems outgoing = new UnansweredItems(request, forces);
    if (unary) {
      called.add(request);
      Consumer<Status> onClose = status -> callClosed(request, status);
      ClientCall<UnansweredItems, ?> call =
          signs
              ? start(Methods.SIGN, response -> signed(response.getResultsList()), onClose)
              : start(Methods.VERIFY, response -> verified(response.getResultsList()), onClose);
      call.sendMessage(outgoing);
      call.halfClose();
    } else {
      while (!streamed.isEmpty() && streamed.element().waiting().isEmpty()) {
        streamed.remove();
      }
      streamed.add(request);
      stream().sendMessage(outgoing);
    }
  }

  /** Forces the last frame, if that was deferred and is still waiting. */
  void force() {
    if (stream != null && client.key.isEmpty() && !channel.isShutdown()) {
      stream.sendMessage(new UnansweredItems(null, true));
    }
  }

  private ClientCall<UnansweredItems, ?> stream() {
    if (stream == null) {
      stream =
          client.key.isEmpty()
              ? start(Methods.VERIFY_STREAM, r -> verified(r.getResultsList()), this::streamClosed)
              : start(Methods.SIGN_STREAM, r -> signed(r.getResultsList()), this::streamClosed);
    }
    return stream;
  }

  private <R> ClientCall<UnansweredItems, R> start(
      MethodDescriptor<?, R> method, Consumer<R> onResponse, Consumer<Status> onClose) {
    ClientCall<UnansweredItems, R> call =
        channel.newCall(
            method.toBuilder(UnansweredItems.MARSHALLER, method.getResponseMarshaller()).build(),
            CallOptions.DEFAULT);
    Metadata copy = new Metadata();
    copy.merge(headers);
    call.start(
        new ClientCall.Listener<>() {
          @Override
          public void onMessage(R response) {
            unlessCut(() -> onResponse.accept(response));
          }

          @Override
          public void onReady() {
            unlessCut(() -> {});
          }

          @Override
          public void onClose(Status status, Metadata trailers) {
            unlessCut(() -> onClose.accept(status));
          }
        },
        copy);
    call.request(Integer.MAX_VALUE);
    return call;
  }

  private void unlessCut(Runnable event) {
    if (!cut) {
      event.run();
      onProgress.run();
    }
  }

  private void signed(List<SignResult> results) {
    results.forEach(ledger::signed);
    stock.sample(client.key, results, ledger.tally());
  }

  private void verified(List<VerifyResult> results) {
    results.forEach(ledger::verified);
  }

  private void callClosed(Request request, Status status) {
    called.remove(request);
    if (status.getCode() == Status.Code.RESOURCE_EXHAUSTED) {
      ledger.refused(request);
    } else {
      ended(status, List.of(request));
    }
  }

  private void streamClosed(Status status) {
    stream = null;
    ended(status, streamed);
    streamed.clear();
  }

  private void ended(Status status, Collection<Request> requests) {
    requests.forEach(ledger::lost);
    if (!status.isOk()) {
      ledger.tally().add(SoakCounter.BROKEN_CALL, 1);
      if (ledger.tally().get(SoakCounter.BROKEN_CALL) <= 10) {
        System.err.println("a call of " + client + " failed: " + status);
      }
    }
  }

  /** Sends no more, and closes once the server has answered all that was sent. */
  void leave() {
    if (stream != null) {
      stream.halfClose();
    }
    channel.shutdown();
  }

  /** Resets the TCP connection with no word in HTTP/2, and returns what was left unanswered. */
  @SuppressWarnings("FutureReturnValueIgnored") // Nothing waits for the socket to close.
  List<Request> cut() {
    cut = true;
    NioSocketChannel open = socket;
    if (open != null && open.isActive()) {
      open.config().setOption(ChannelOption.SO_LINGER, 0);
      open.pipeline().firstContext().close();
    }
    channel.shutdownNow();
    return Stream.concat(streamed.stream(), called.stream())
        .filter(request -> !request.waiting().isEmpty())
        .toList();
  }
}
