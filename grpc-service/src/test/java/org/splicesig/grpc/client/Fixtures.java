package org.splicesig.grpc.client;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.splicesig.Message;
import org.splicesig.MessageList;
import org.splicesig.MessageRange;
import org.splicesig.RejectedException;
import org.splicesig.SignException;
import org.splicesig.SignQueue;
import org.splicesig.StandaloneVerifier;
import org.splicesig.UndecidedException;
import org.splicesig.VerifiedBundle;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.TrustStore;
import org.splicesig.proto.v1.ErrorCode;
import org.splicesig.proto.v1.ItemError;

final class Fixtures {
  static final SigningKey KEY = SigningKey.generate();
  static final Message HELLO = Message.of("hello");
  static final byte[] SIGNATURE = sign(HELLO);

  /** What release 8ab5fcd answers to a list, from its {@code Items.message}. */
  static final ItemError RELEASED_SERVERS_ERROR =
      ItemError.newBuilder()
          .setCode(ErrorCode.ERROR_CODE_INVALID_ITEM)
          .setMessage("the item has neither a message nor a digest")
          .build();

  private Fixtures() {}

  static MessageList messages(int count) {
    return MessageList.ofMessages(
            IntStream.range(0, count).mapToObj(i -> Message.of("m" + i)).toList())
        .withContext("chat/post/v1");
  }

  static byte[] signedHere(SignQueue.Builder builder, MessageList messages) {
    try (SignQueue queue = builder.build()) {
      return await(queue.signBundle(messages));
    }
  }

  static StandaloneVerifier alone() {
    return new StandaloneVerifier(new TrustStore().add("default", KEY.publicKey()));
  }

  /** Unlike {@code join}, it cannot hang. */
  static <T> T await(CompletableFuture<T> future) {
    return future.copy().orTimeout(20, SECONDS).join();
  }

  /** Returns the reason and range with which a bundle was rejected. */
  static String rejection(CompletableFuture<VerifiedBundle> future) {
    RejectedException e = failure(RejectedException.class, future);
    MessageRange range = e.range().orElseThrow();
    return e.reason() + " at " + range.from() + "-" + range.to();
  }

  static InetSocketAddress loopback(int port) {
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
  }

  static boolean canListen(InetAddress address) {
    try (ServerSocket socket = new ServerSocket(0, 1, address)) {
      return socket.isBound();
    } catch (IOException e) {
      return false;
    }
  }

  static byte[] sign(Message message) {
    try (SignQueue queue = SignQueue.create(KEY)) {
      return queue.sign(message).join();
    }
  }

  static <E extends Throwable> E failure(Class<E> type, CompletableFuture<?> future) {
    return assertInstanceOf(type, await(future.handle((value, failure) -> failure)));
  }

  static SignException.Reason unsigned(CompletableFuture<?> future) {
    return failure(SignException.class, future).reason();
  }

  static UndecidedException.Reason undecided(CompletableFuture<?> future) {
    return failure(UndecidedException.class, future).reason();
  }

  static RejectedException.Reason rejected(CompletableFuture<?> future) {
    return failure(RejectedException.class, future).reason();
  }
}
