package org.splicesig.benchmarks;

import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.splicesig.Signer;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.VerifyingKey;
import org.splicesig.service.SplicesigServer;

/** Signing through the Java client, on loopback and in the server's JVM. */
final class JavaClient {
  private JavaClient() {}

  static ResultTable measure(Effort effort) throws Exception {
    ResultTable table =
        new ResultTable(
            "One caller, by the wall clock. The simulated KMS takes 50 ms a seal, and allows ten"
                + " seals a second.");
    SigningKey key = SigningKey.generate();
    add(table, "local Ed25519", key, OutstandingFutures.SATURATING, effort.plan(6, 0.4, 5));
    add(table, "simulated KMS", new ScarceSeals(key), 1 << 16, effort.plan(0, 3, 1));
    return table;
  }

  private static void add(
      ResultTable table, String name, Sealer sealer, int window, InterleavedRounds rounds)
      throws Exception {
    try (SplicesigServer server = SplicesigServer.start(GrpcRows.LOOPBACK, sealer);
        SigningLoad client =
            SigningLoad.with(signerAt(server.address()), sealer.publicKey(), window)) {
      double rate = rounds.measure(client).get(0).rate();
      table
          .row("key", name)
          .and("messages a second", rate)
          .and("messages a seal", client.meanBatch());
    }
  }

  private static Signer signerAt(InetSocketAddress address) {
    return SplicesigClient.at(address.getHostString() + ":" + address.getPort()).signer();
  }

  private record ScarceSeals(SigningKey key) implements Sealer {
    @Override
    public VerifyingKey publicKey() {
      return key.publicKey();
    }

    @Override
    public CompletionStage<byte[]> seal(byte[] data) {
      return CompletableFuture.supplyAsync(
          () -> key.seal(data).join(),
          CompletableFuture.delayedExecutor(50, TimeUnit.MILLISECONDS));
    }

    @Override
    public double sealsPerSecond() {
      return 10;
    }
  }
}
