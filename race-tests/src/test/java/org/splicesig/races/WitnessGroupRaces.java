package org.splicesig.races;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.races.Outcomes.assertOutcome;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.splicesig.Message;
import org.splicesig.SignMode;
import org.splicesig.SignQueue;
import org.splicesig.cosign.Roster;
import org.splicesig.cosign.WitnessGroup;
import org.splicesig.cosign.WitnessKey;
import org.splicesig.keys.Sealer;

class WitnessGroupRaces {
  @Test
  void aSealAgainstClose() throws Exception {
    try (ServerSocket witness = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      WitnessKey authority = WitnessKey.generate();
      Roster roster =
          Roster.of(
              2,
              List.of(
                  authority.member("authority", null),
                  WitnessKey.generate().member("witness", "127.0.0.1:" + witness.getLocalPort())));
      List<byte[]> asked = new ArrayList<>();
      SignQueue queue =
          SignQueue.builder(
                  Sealer.of(
                      roster,
                      data -> {
                        asked.add(data);
                        return CompletableFuture.failedFuture(
                            new IOException("only the data is wanted"));
                      }))
              .mode(SignMode.MERKLE)
              .stepped()
              .build();
      CompletableFuture<byte[]> signed = queue.sign(Message.of("message"));
      queue.close();
      assertOutcome(signed, "SEAL_FAILED");
      Race.explore(
          () -> {
            AtomicBoolean built = new AtomicBoolean();
            WitnessGroup group =
                WitnessGroup.builder(roster, authority)
                    .connectWith(
                        client -> {
                          if (built.get()) {
                            throw new IllegalStateException(
                                "a schedule cannot include the network");
                          }
                          return client;
                        })
                    .build();
            built.set(true);
            AtomicReference<CompletionStage<byte[]>> seal = new AtomicReference<>();
            return Race.of(() -> seal.set(group.seal(asked.get(0))), group::close)
                .then(() -> assertTrue(seal.get().toCompletableFuture().isDone()));
          },
          "org.splicesig.(cosign.bls|cosign.roster|group).*",
          "org.splicesig.(cosign.(AbsenceLog|Roster|net.CosiWire)|grpc.addon.MemberChannels)");
    }
  }
}
