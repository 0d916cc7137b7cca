package org.splicesig.grpc.client;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;

/** Accepts one connection, stops listening, and goes on relaying that one to a loopback port. */
final class OneConnectionRelay implements AutoCloseable {
  private final ServerSocket listening = new ServerSocket();
  private final Socket target;
  private final CompletableFuture<Socket> accepted;

  OneConnectionRelay(InetSocketAddress address, int targetPort) throws IOException {
    listening.setReuseAddress(true);
    listening.bind(address);
    target = new Socket(InetAddress.getLoopbackAddress(), targetPort);
    accepted = CompletableFuture.supplyAsync(this::accept, task -> new Thread(task).start());
  }

  private Socket accept() {
    try (listening) {
      Socket client = listening.accept();
      copy(client, target);
      copy(target, client);
      return client;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void copy(Socket from, Socket to) {
    Runnable copying =
        () -> {
          try (from;
              to) {
            from.getInputStream().transferTo(to.getOutputStream());
          } catch (IOException ended) {
            // Either side may close first.
          }
        };
    new Thread(copying).start();
  }

  void awaitPortFree() {
    accepted.join();
  }

  @Override
  public void close() throws IOException {
    listening.close();
    target.close();
  }
}
