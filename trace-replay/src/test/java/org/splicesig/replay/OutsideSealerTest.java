package org.splicesig.replay;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.splicesig.Head;
import org.splicesig.RejectedException;
import org.splicesig.SignMode;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.VerifyingKey;
import org.splicesig.replay.result.Replay;
import org.splicesig.replay.result.Run;

class OutsideSealerTest {
  private final SigningKey key = SigningKey.generate();
  private final List<byte[]> heads = new CopyOnWriteArrayList<>();
  private final Sealer sealer =
      new Sealer() {
        @Override
        public VerifyingKey publicKey() {
          return key.publicKey();
        }

        @Override
        public CompletionStage<byte[]> seal(byte[] data) {
          return key.seal(data);
        }

        @Override
        public double sealsPerSecond() {
          return 500;
        }

        @Override
        public int epochLength() {
          return 2;
        }

        @Override
        public void appended(byte[] head, byte[] seal) {
          heads.add(head);
        }
      };

  private static Replay replay(Scenario scenario) throws IOException {
    Rows rows = new Rows();
    for (int i = 0; i < 10; i++) {
      rows.mail(i / 100.0, "1@a", "2@b");
    }
    return Replayer.of(rows, scenario.modes(List.of(SignMode.SPLICED))).replay(done -> {});
  }

  @Test
  void realTimeUsesItOnItsOwnTerms() throws IOException, RejectedException {
    Replay replay = replay(new Scenario().key(sealer).virtualTime(false));
    Run run = replay.runs().get(0);
    assertEquals(10, run.verified());
    assertTrue(heads.size() > run.seals());
    for (byte[] head : heads) {
      assertTrue(Head.parse(head).history().orElseThrow().index() < 2);
    }
    assertTrue(replay.basis().notes().toString().contains("at most 500 seals"));
    assertTrue(replay.basis().modelled().stream().noneMatch(part -> part.contains("round trip")));
  }

  @Test
  void virtualTimeMeasuresItAndTakesAnotherCap() throws IOException {
    Replay replay =
        replay(new Scenario().key(sealer).sealsPerSecond(1).checkCost(Duration.ofMillis(1)));
    assertEquals(2, replay.runs().get(0).seals());
    assertTrue(
        replay.basis().measured().toString().contains("64-byte seal, from " + heads.size() + " "));
  }

  @Test
  void itsFailureIsNamedAndItsLatencyCannotBeGiven() {
    IOException gone = new IOException("gone");
    Sealer broken = Sealer.of(key.publicKey(), data -> CompletableFuture.failedFuture(gone));
    Exception e = assertThrows(ReplayException.class, () -> replay(new Scenario().key(broken)));
    assertTrue(e.getMessage().contains("gone"));
    assertTrue(
        Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause).anyMatch(gone::equals));
    assertThrows(
        ReplayException.class,
        () -> replay(new Scenario().key(sealer).sealLatency(Duration.ofMillis(1))));
  }
}
