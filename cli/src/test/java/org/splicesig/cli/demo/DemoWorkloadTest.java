package org.splicesig.cli.demo;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.splicesig.cli.demo.DemoTimings.Rates;
import org.splicesig.cli.demo.DemoTimings.Round;
import org.splicesig.cli.io.CommandException;
import org.splicesig.keys.SigningKey;

class DemoWorkloadTest {
  private static final Duration HOUR = Duration.ofHours(1);

  /** Signs the last of each three bodies, in rounds of twelve, and spoils one chosen proof. */
  private static final class Recording implements DemoScheme {
    final DemoScheme real = new DemoScheme.PlainEd25519(SigningKey.generate());
    final Set<String> verified = ConcurrentHashMap.newKeySet();
    String spoiled = "none";

    @Override
    public int messagesPerProof() {
      return 3;
    }

    @Override
    public int proofsPerRound() {
      return 4;
    }

    @Override
    public CompletableFuture<byte[]> sign(List<byte[]> bodies) {
      byte[] last = bodies.get(bodies.size() - 1);
      return real.sign(List.of(new String(last, US_ASCII).contains(spoiled) ? new byte[1] : last));
    }

    @Override
    public CompletableFuture<?> verify(List<byte[]> bodies, byte[] proof) {
      bodies.forEach(body -> verified.add(new String(body, US_ASCII)));
      return real.verify(bodies.subList(bodies.size() - 1, bodies.size()), proof);
    }

    @Override
    public void forceAll() {}
  }

  private final Recording scheme = new Recording();

  @Test
  void everyMessageCountedIsDistinctAndVerified() throws CommandException {
    assertEquals(100, DemoWorkload.run(scheme, 100, HOUR, done -> {}).messages());
    assertEquals(100, scheme.verified.size());
  }

  @Test
  void itStopsAfterTheRoundInWhichTimeRunsOut() throws CommandException {
    assertEquals(12, DemoWorkload.run(scheme, 100, Duration.ZERO, done -> {}).messages());
  }

  @Test
  void oneBadProofFailsTheRun() {
    scheme.spoiled = "Invoice 99:";
    CommandException e =
        assertThrows(CommandException.class, () -> DemoWorkload.run(scheme, 100, HOUR, done -> {}));
    assertTrue(e.getMessage().contains("not accepted"), e::getMessage);
  }

  @Test
  void theOverallRatesIncludeASlowStart() {
    long second = 1_000_000_000;
    DemoTimings timings =
        new DemoTimings(
            List.of(
                new Round(100, 0, 9 * second, 3 * second), new Round(100, 0, second, 5 * second)));
    assertEquals(new Rates(20, 25), timings.overall());
    assertEquals(new Rates(100, 20), timings.lastQuarter());
    assertEquals(new Rates(100, 100 / 3.0), timings.fastest());
  }
}
