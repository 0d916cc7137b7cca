package org.splicesig.benchmarks.soak;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.protobuf.ByteString;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.Verdict;
import org.splicesig.proto.v1.VerifyItem;
import org.splicesig.proto.v1.VerifyRequest;
import org.splicesig.proto.v1.VerifyResponse;
import org.splicesig.proto.v1.VerifyResult;

/** A bad server's faults reach the tally. */
class GeneratorTest {
  @TempDir Path dir;

  @Test
  void catchesAServerThatAcceptsAnythingDropsAnAnswerAndCannotSign() throws Exception {
    Server server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .addService(
                ServerServiceDefinition.builder(Methods.VERIFICATION)
                    .addMethod(
                        Methods.VERIFY, ServerCalls.asyncUnaryCall(GeneratorTest::acceptAllButOne))
                    .build())
            .build()
            .start();
    try (Generator generator =
        new Generator(
            new SoakServerFiles(dir), (InetSocketAddress) server.getListenSockets().get(0))) {
      // Until the server has signed, every item to verify is a revoked key's.
      generator.verify(generator.ask(() -> generator.stock.next("")));
      PhaseCounters tally = generator.stop();
      assertEquals(EncodedRequest.ITEMS - 1, tally.get(SoakCounter.FORGERY_ACCEPTED));
      assertEquals(1, tally.get(SoakCounter.UNANSWERED));
      assertEquals(0, tally.served());

      generator.offer(1, true); // The first frame is due at once, and is one to sign.
      while (generator.ask(() -> generator.ledger.tally().get(SoakCounter.SENT)) == 0) {
        Thread.onSpinWait();
      }
      tally = generator.stop();
      assertEquals(1, tally.get(SoakCounter.BROKEN_CALL));
      assertEquals(EncodedRequest.ITEMS, tally.get(SoakCounter.UNANSWERED));
    } finally {
      server.shutdownNow();
    }
  }

  @Test
  void catchesABadSignature() throws Exception {
    RequestPool stock = new RequestPool(new SoakServerFiles(dir));
    SignResult bad =
        SignResult.newBuilder()
            .setId("0".repeat(12))
            .setSignature(ByteString.copyFromUtf8("no"))
            .build();
    PhaseCounters tally = new PhaseCounters();
    stock.sample(SoakServerFiles.LOCAL, Collections.nCopies(EncodedRequest.ITEMS, bad), tally);
    assertEquals(1, tally.get(SoakCounter.BAD_SIGNATURE));
    assertEquals(0, stock.keysSeen());
  }

  private static void acceptAllButOne(VerifyRequest request, StreamObserver<VerifyResponse> out) {
    VerifyResponse.Builder response = VerifyResponse.newBuilder();
    List<VerifyItem> items = request.getItemsList();
    for (VerifyItem item : items.subList(1, items.size())) {
      response.addResults(
          VerifyResult.newBuilder().setId(item.getId()).setVerdict(Verdict.VERDICT_VALID));
    }
    out.onNext(response.build());
    out.onCompleted();
  }
}
