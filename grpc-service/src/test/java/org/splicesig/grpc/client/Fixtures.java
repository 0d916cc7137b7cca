package org.splicesig.grpc.client;

import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.CompletableFuture;
import org.splicesig.Message;
import org.splicesig.RejectedException;
import org.splicesig.SignException;
import org.splicesig.SignQueue;
import org.splicesig.UndecidedException;
import org.splicesig.keys.SigningKey;

final class Fixtures {
  static final SigningKey KEY = SigningKey.generate();
  static final Message HELLO = Message.of("hello");
  static final byte[] SIGNATURE = sign(HELLO);

  private Fixtures() {}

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
    return assertInstanceOf(type, future.handle((value, failure) -> failure).join());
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
