package org.splicesig.benchmarks.soak;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.protobuf.ByteString;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCalls;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Collections;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.proto.v1.SignRequest;
import org.splicesig.proto.v1.SignResponse;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.service.SplicesigServer;

class MemoryStressClientsTest {
  @TempDir Path dir;

  @Test
  void theServersMetricsShowEachTrouble() throws Exception {
    SoakServerFiles site = new SoakServerFiles(dir);
    try (SplicesigServer server = SplicesigServer.fromFile(site.configuration).start();
        MemoryStressClients clients = new MemoryStressClients(site, server.address())) {
      // The capped key's first seal is allowed, and a cold server may be past a deadline before it
      // has queued the call.
      int rounds = 0;
      MemoryStressClients.Counts counts;
      do {
        clients.startRounds();
        assertEquals(0, clients.finish());
        assertTrue(++rounds <= 30, "the server has not counted the troubles");
        counts = MemoryStressClients.Counts.of(ServerMetrics.read(site));
      } while (counts.timedOut() < ShortDeadlineClient.MESSAGES
          || counts.cancelled() < CancellingClient.MESSAGES);
      assertEquals((long) rounds * ManyKeysClient.ITEMS, counts.streamNames());
      assertEquals(
          Math.min(rounds * ManyKeysClient.KEYS_PER_ROUND, SoakServerFiles.MANY_KEYS),
          counts.keysUsed());
    }
  }

  @Test
  void aListThatGetsASignatureIsCounted() throws Exception {
    AtomicReference<SignRequest> seen = new AtomicReference<>();
    SignResult result = SignResult.newBuilder().setSignature(ByteString.copyFromUtf8("s")).build();
    ServerCalls.UnaryMethod<SignRequest, SignResponse> signaturesOnly =
        (request, out) -> {
          seen.set(request);
          out.onNext(
              SignResponse.newBuilder()
                  .addAllResults(Collections.nCopies(request.getItemsCount(), result))
                  .build());
          out.onCompleted();
        };
    Server server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .addService(
                ServerServiceDefinition.builder(Methods.SIGNING)
                    .addMethod(Methods.SIGN, ServerCalls.asyncUnaryCall(signaturesOnly))
                    .build())
            .build()
            .start();
    try (MemoryStressClient client =
        new ShortDeadlineClient((InetSocketAddress) server.getListenSockets().get(0))) {
      // A cold server may miss the deadline, which is no failure.
      for (int rounds = 0; client.finish() == 0; rounds++) {
        assertTrue(rounds < 30, "the client has not noticed");
        client.startRound();
      }
      assertEquals(
          ShortDeadlineClient.MESSAGES,
          seen.get().getItemsList().stream()
              .mapToInt(item -> item.hasList() ? ItemForm.decode(item.getList()).size() : 1)
              .sum());
    } finally {
      server.shutdownNow();
    }
  }

  @Test
  void aFailedCallIsCounted() throws Exception {
    Server server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .build()
            .start();
    InetSocketAddress address = (InetSocketAddress) server.getListenSockets().get(0);
    try (MemoryStressClient cancelling = new CancellingClient(new SoakServerFiles(dir), address);
        MemoryStressClient manyKeys = new ManyKeysClient(address)) {
      cancelling.startRound();
      manyKeys.startRound();
      assertEquals(2, cancelling.finish(), "the round, and the item that should have waited");
      assertEquals(1, manyKeys.finish());
    } finally {
      server.shutdownNow();
    }
  }
}
