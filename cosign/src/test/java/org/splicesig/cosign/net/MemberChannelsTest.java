package org.splicesig.cosign.net;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCalls;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.BitSet;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.splicesig.cosign.Absence;
import org.splicesig.cosign.Roster;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.grpc.addon.MemberChannels;
import org.splicesig.proto.v1.CosignRequest;
import org.splicesig.proto.v1.CosignResponse;

class MemberChannelsTest {
  @Test
  void aResponseMayBeOnlyAsLongAsItsGroupNeeds() throws Exception {
    int most = Roster.MAX_MEMBERS;
    Absence wordy =
        new Absence(most - 1, Absence.Cause.REFUSED, MemberChannels.excerpt("x".repeat(999)), 0);
    CosignResponse longest =
        CosiWire.response(new BitSet(), new byte[96], Collections.nCopies(most, wordy));
    Server server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .addService(
                ServerServiceDefinition.builder(WitnessWire.SERVICE.getFullName())
                    .addMethod(
                        CosiWire.COSIGN,
                        ServerCalls.asyncUnaryCall(
                            (request, out) -> {
                              out.onNext(longest);
                              out.onCompleted();
                            }))
                    .build())
            .build()
            .start();
    SplicesigClient client = SplicesigClient.at("127.0.0.1:" + server.getPort());
    try (MemberChannels large = new MemberChannels(most, member -> client.channel());
        MemberChannels small = new MemberChannels(most / 2, member -> client.channel())) {
      assertEquals(most, ask(large).join().getAbsenteesCount());
      assertEquals(
          Status.Code.RESOURCE_EXHAUSTED,
          MemberChannels.status(assertThrows(CompletionException.class, ask(small)::join))
              .getCode());
    } finally {
      server.shutdownNow();
    }
  }

  private static CompletableFuture<CosignResponse> ask(MemberChannels peers) {
    return peers.call(
        1, CosiWire.COSIGN, CosignRequest.getDefaultInstance(), TimeUnit.MINUTES.toNanos(1));
  }
}
