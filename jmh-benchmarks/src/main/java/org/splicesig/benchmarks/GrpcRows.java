package org.splicesig.benchmarks;

import static org.splicesig.benchmarks.WrongResultException.require;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;
import org.splicesig.keys.SigningKey;
import org.splicesig.service.SplicesigServer;

/** Measures the service against an echo service, both on loopback and in the client's JVM. */
final class GrpcRows {
  static final InetSocketAddress LOOPBACK =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  private GrpcRows() {}

  static Ratio stream(Effort effort) throws Exception {
    return measure(effort.plan(30, 0.4, 11), true);
  }

  static Ratio unary(Effort effort) throws Exception {
    return measure(effort.plan(30, 0.4, 11), false);
  }

  private static Ratio measure(InterleavedRounds rounds, boolean streams) throws Exception {
    SigningKey key = SigningKey.generate();
    try (SplicesigServer server = SplicesigServer.start(LOOPBACK, key);
        EchoService echo = new EchoService(LOOPBACK);
        RawClient toServer = new RawClient(server.address(), streams);
        RawClient toEcho = new RawClient(echo.address(), streams)) {
      MeasuredLoad ours =
          new MeasuredLoad() {
            @Override
            public long run(long nanos) {
              return toServer.run(nanos);
            }

            @Override
            public void check() {
              toServer.kept.verify(key.publicKey());
            }
          };
      MeasuredLoad baseline =
          new MeasuredLoad() {
            private byte[] expected = {};

            @Override
            public long run(long nanos) {
              // Match the service's latest mean signature size, which varies with its batch sizes.
              expected = echo.answerWith((int) Math.round(toServer.meanBytes()));
              return toEcho.run(nanos);
            }

            @Override
            public void check() {
              require(
                  toEcho.kept.all.stream().allMatch(s -> Arrays.equals(s.signature(), expected)),
                  "the echo answered with other bytes");
              toEcho.kept.all.clear();
            }
          };
      List<RoundTimes> series = rounds.measure(ours, baseline);
      return Ratio.ofWall(series.get(0), series.get(1))
          .with("messages a second", series.get(0).rate())
          .with("the echo's", series.get(1).rate())
          .with("bytes a signature", toServer.meanBytes())
          .with("the echo's bytes", toEcho.meanBytes());
    }
  }
}
