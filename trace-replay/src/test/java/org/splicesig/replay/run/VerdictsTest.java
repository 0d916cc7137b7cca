package org.splicesig.replay.run;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;
import org.splicesig.RejectedException;
import org.splicesig.RejectedException.Reason;
import org.splicesig.SignMode;
import org.splicesig.SignQueue;
import org.splicesig.keys.Algorithm;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.TrustStore;
import org.splicesig.verify.VerifyQueue;

/** The replayer's check on verdicts must itself be able to fail. */
class VerdictsTest {
  private final ReplayBodies bodies = new ReplayBodies(true);

  private Arrival genuine(SigningKey key, SignMode mode) {
    try (SignQueue signer = SignQueue.builder(key).mode(mode).build()) {
      return new Arrival(
          0, 0, 1, 5, 20_000, signer.sign(bodies.of(5, 20_000)).join(), 0, false, null);
    }
  }

  private String outcome(SigningKey key, Arrival real, long id, boolean forged) {
    Meter meter = new Meter(new Meter.Rules(1, 0, 1, 1, 1), 2, String::valueOf);
    VerifySubmitter incoming = new VerifySubmitter(bodies, false, meter, () -> 0, server -> {});
    try (VerifyQueue queue = VerifyQueue.create(new TrustStore().add("s", key.publicKey()))) {
      incoming.submit(
          new Arrival(0, 0, 1, id, real.size(), real.signature(), 0, forged, null), "s", queue);
    }
    return assertThrows(ReplayFailure.class, incoming::collect).getMessage();
  }

  @Test
  void aWrongVerdictEndsTheReplay() {
    SigningKey key = SigningKey.generate();
    Arrival real = genuine(key, SignMode.SPLICED);
    assertEquals("a forged message was accepted", outcome(key, real, real.id(), true));
    assertTrue(outcome(key, real, 6, false).startsWith("a genuine message was rejected: "));
  }

  @Test
  void eachForgeryGetsAsFarAsItShould() {
    for (Algorithm algorithm : List.of(Algorithm.ED25519, Algorithm.P256, Algorithm.ML_DSA_44)) {
      SigningKey key = SigningKey.generate(algorithm);
      for (SignMode mode : SignMode.values()) {
        Arrival real = genuine(key, mode);
        List<Reason> reasons = new ArrayList<>();
        try (VerifyQueue queue = VerifyQueue.create(new TrustStore().add("s", key.publicKey()))) {
          for (int kind = 0; kind < RelayForgery.values().length; kind++) {
            Arrival fake = RelayForgery.of(real, kind);
            var verdict = queue.verify("s", bodies.of(fake.id(), fake.size()), fake.signature());
            Throwable cause = assertThrows(CompletionException.class, verdict::join).getCause();
            reasons.add(((RejectedException) cause).reason());
          }
        }
        assertEquals(List.of(Reason.MISMATCH, Reason.BAD_SEAL, Reason.BAD_SEAL), reasons);
      }
    }
  }
}
