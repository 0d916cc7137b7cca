package org.splicesig.benchmarks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;
import org.splicesig.Message;
import org.splicesig.Signer;
import org.splicesig.StandaloneVerifier;
import org.splicesig.VerificationException;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.grpc.SplicesigServer;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.VerifyingKey;

/** Signing over gRPC on loopback with a simulated KMS: 50 ms a seal, and ten seals a second. */
public class ScarceSeals extends Workload {
  private final SplicesigServer server;
  private final Signer signer;

  public ScarceSeals() {
    try {
      server =
          SplicesigServer.start(
              new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), new SlowSealer());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    signer = SplicesigClient.at("127.0.0.1:" + server.address().getPort()).signer();
  }

  @Benchmark
  @OperationsPerInvocation(MESSAGES)
  public void sign(Blackhole sink) throws VerificationException {
    Window<byte[]> window = new Window<>(1 << 16, sink::consume);
    for (byte[] body : bodies) {
      window.add(signer.sign(Message.of(body), "stream"));
    }
    new StandaloneVerifier(trust)
        .verify("signer", Message.of(bodies[MESSAGES - 1]), window.finish());
  }

  @TearDown
  public void stop() {
    signer.close();
    server.close();
  }

  private final class SlowSealer implements Sealer {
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
