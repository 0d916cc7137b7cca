package org.splicesig.grpc.client;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.protobuf.ByteString;
import com.google.protobuf.Timestamp;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.stub.ClientCalls;
import java.io.IOException;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.proto.v1.ListKeysRequest;
import org.splicesig.proto.v1.ListKeysResponse;
import org.splicesig.proto.v1.PublicKey;
import org.splicesig.service.SplicesigServer;

/** The calls that are made once. */
class ClientChannelTest {
  @Test
  void aTokenForLoopbackIsNeverOfferedToAProxy() throws IOException {
    List<URI> asked = new CopyOnWriteArrayList<>();
    ProxySelector usual = ProxySelector.getDefault();
    ProxySelector.setDefault(
        new ProxySelector() {
          @Override
          public List<Proxy> select(URI uri) {
            asked.add(uri);
            return List.of(Proxy.NO_PROXY);
          }

          @Override
          public void connectFailed(URI uri, SocketAddress proxy, IOException e) {}
        });
    try (SplicesigServer server = SplicesigServer.start(Fixtures.loopback(0), Fixtures.KEY)) {
      SplicesigClient.at("127.0.0.1:" + server.address().getPort()).token("secret").ping();
      assertEquals(List.of(), asked);
    } finally {
      ProxySelector.setDefault(usual);
    }
  }

  @Test
  void anImpossiblePeriodIsAnUnreadableKey() throws Exception {
    try (var server = new ScriptedServer<>(Methods.LIST_KEYS)) {
      for (long end : new long[] {-1, Long.MAX_VALUE}) {
        var keys = new FutureTask<>(SplicesigClient.at(server.address())::keys);
        new Thread(keys).start();
        PublicKey.Builder key =
            PublicKey.newBuilder()
                .setPublicKey(ByteString.copyFrom(Fixtures.KEY.publicKey().encoded()))
                .setNotAfter(Timestamp.newBuilder().setSeconds(end));
        var call = server.next();
        call.answer(ListKeysResponse.newBuilder().addKeys(key).build());
        call.end(Status.OK);
        assertInstanceOf(
            IOException.class, assertThrows(ExecutionException.class, keys::get).getCause());
      }
    }
  }

  @Test
  void aSlowTokenDoesNotHoldUpTheTransport() throws Exception {
    CompletableFuture<String> token = new CompletableFuture<>();
    CountDownLatch asked = new CountDownLatch(2);
    try (SplicesigServer server = SplicesigServer.start(Fixtures.loopback(0), Fixtures.KEY)) {
      ManagedChannel channel =
          SplicesigClient.at("127.0.0.1:" + server.address().getPort())
              .token(
                  () -> {
                    asked.countDown();
                    return token.join();
                  })
              .channel();
      try {
        var first = listKeys(channel);
        var second = listKeys(channel);
        assertTrue(asked.await(30, TimeUnit.SECONDS), "the first call blocks the second");
        token.complete("secret");
        assertEquals(first.get(), second.get());
      } finally {
        token.complete("secret");
        channel.shutdownNow();
      }
    }
  }

  private static Future<ListKeysResponse> listKeys(ManagedChannel channel) {
    return ClientCalls.futureUnaryCall(
        channel.newCall(Methods.LIST_KEYS, CallOptions.DEFAULT),
        ListKeysRequest.getDefaultInstance());
  }

  @Test
  void anOversizedTlsFileIsRefusedAndNotCutShort(@TempDir Path dir) throws IOException {
    Path ca = Files.write(dir.resolve("ca"), new byte[(4 << 20) + 1]);
    SplicesigClient client = SplicesigClient.at("127.0.0.1:1").tls(ca);
    assertEquals(
        ca + " is larger than 4 MiB",
        assertThrows(IllegalArgumentException.class, client::channel).getMessage());
  }
}
