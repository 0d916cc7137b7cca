package org.splicesig.verify;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.verify.Verdicts.START;
import static org.splicesig.verify.Verdicts.stepped;
import static org.splicesig.verify.Verdicts.submit;
import static org.splicesig.verify.Verdicts.verdict;
import static org.splicesig.verify.Verdicts.verify;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.splicesig.Verified;
import org.splicesig.keys.KeyResolver;
import org.splicesig.keys.TrustStore;
import org.splicesig.keys.TrustedKey;

/** Invariant 7. */
class RevocationTest {
  private final CountingKey key = new CountingKey("a");
  private final Forge forge = new Forge("a", key);
  private final TrustStore trust = new TrustStore().add("a", key);

  enum Way {
    IN_THE_STORE,
    IN_THE_QUEUE,
    THE_WHOLE_SIGNER,
    BY_INVALIDATING
  }

  private VerifyQueue queue(Way way) {
    return stepped(way == Way.IN_THE_STORE ? trust : Verdicts.cached(trust)).build();
  }

  private void revoke(Way way, VerifyQueue queue) {
    switch (way) {
      case IN_THE_STORE -> assertTrue(trust.revoke("a", key.id()));
      case IN_THE_QUEUE -> queue.revoke("a", key.id());
      case THE_WHOLE_SIGNER -> queue.revoke("a");
      case BY_INVALIDATING -> {
        trust.revoke("a", key.id());
        queue.invalidate("a");
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void itReachesWaitingMessagesAndRememberedEntries(Way way) {
    trust.add("b", key);
    VerifyQueue queue = queue(way);
    Item vouchedFor = forge.genuine();
    Item remembered = forge.genuine();
    assertEquals("valid", verify(queue, remembered));
    assertEquals("valid", verify(queue, remembered));
    CompletableFuture<Verified> waiting = submit(queue, forge.genuine());
    revoke(way, queue);
    assertEquals("key-revoked", verify(queue, remembered));
    assertEquals("key-revoked", verify(queue, vouchedFor));
    assertEquals("key-revoked", verdict(waiting));
    assertEquals("valid", verify(queue, remembered.from("b")));
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void itOvertakesACheckUnderWay(Way way) {
    VerifyQueue queue = queue(way);
    key.beforeCheck = seal -> revoke(way, queue);
    assertEquals("key-revoked", verify(queue, forge.genuine()));
    assertEquals(1, queue.stats().publicKeyChecks());
  }

  @Test
  void itFailsOneKeysWaitingMessagesAtOnceAndSparesTheSignersOthers() {
    CountingKey next = new CountingKey("next");
    VerifyQueue queue = stepped(trust.add("a", next)).build();
    CompletableFuture<Verified> stolen = submit(queue, forge.genuine());
    Item item = new Forge("a", next).genuine();
    CompletableFuture<Verified> spared = submit(queue, item);
    queue.revoke("a", key.id());
    Verdicts.drain(queue);
    assertEquals("key-revoked", verdict(stolen));
    assertEquals("waiting", verdict(spared));
    assertEquals("valid", verify(queue, item));
  }

  @Test
  void retiringAKeyReachesWaitingMessagesAndWhatTheirHeadsVouchedFor() {
    VerifyQueue queue = stepped(trust).build();
    Item backdated = forge.forged();
    forge.time = START.plusSeconds(9);
    Item late = forge.genuine();
    assertEquals("valid", verify(queue, late));
    assertEquals("valid", verify(queue, late));
    CompletableFuture<Verified> waiting = submit(queue, forge.genuine());
    trust.add("a", TrustedKey.of(key).withNotAfter(START.plusSeconds(9)));
    assertEquals("key-not-valid-then", verify(queue, late));
    assertEquals("bad-seal", verify(queue, backdated));
    assertEquals("key-not-valid-then", verdict(waiting));
  }

  @Test
  void aHeadRetiredDuringItsOwnCheckVouchesForNothing() {
    VerifyQueue queue = stepped(trust).build();
    Item backdated = forge.forged();
    forge.time = START.plusSeconds(9);
    CompletableFuture<Verified> late = submit(queue, forge.genuine());
    key.beforeCheck = seal -> trust.add("a", TrustedKey.of(key).withNotAfter(forge.time));
    assertEquals("bad-seal", verify(queue, backdated));
    assertEquals("key-not-valid-then", verdict(late));
  }

  @Test
  void aRevokedKeyStaysRevoked() {
    Item item = forge.genuine();
    trust.revoke("a", key.id());
    trust.replace("a", List.of());
    assertEquals("unknown-key", Verdicts.alone(trust, item));
    assertEquals("key-revoked", Verdicts.alone(trust.add("a", key), item));
    assertFalse(trust.revoke("b", key.id()));
    assertEquals("key-revoked", Verdicts.alone(trust.add("b", key), item.from("b")));

    TrustedKey good = TrustedKey.of(key);
    KeyResolver twice =
        s -> CompletableFuture.completedFuture(List.of(good, good.asRevoked(), good));
    assertEquals("key-revoked", Verdicts.alone(twice, item));
    assertEquals("key-revoked", verify(stepped(twice).build(), item));
  }

  @Test
  void aQueueRevokesInTheStoreThatItWasBuiltOn() {
    Item item = forge.genuine();
    trust.add("b", key);
    VerifyQueue other = stepped(trust).build();
    assertEquals("valid", verify(other, item));

    stepped(trust).build().revoke("a", key.id());
    assertEquals("key-revoked", verify(other, item));
    assertEquals("key-revoked", Verdicts.alone(trust, item));
    assertEquals("valid", verify(other, item.from("b")));

    stepped(trust).build().revoke("b");
    CountingKey later = new CountingKey("later");
    trust.add("b", later);
    assertEquals("key-revoked", verify(other, item.from("b")));
    assertEquals("key-revoked", verify(other, new Forge("b", later).genuine()));
  }
}
