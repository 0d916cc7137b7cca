package org.splicesig.verify;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.splicesig.verify.Verdicts.START;
import static org.splicesig.verify.Verdicts.stepped;
import static org.splicesig.verify.Verdicts.submit;
import static org.splicesig.verify.Verdicts.verdict;
import static org.splicesig.verify.Verdicts.verify;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.splicesig.ManualTime;
import org.splicesig.Message;
import org.splicesig.Verified;
import org.splicesig.keys.TrustStore;

/** What may follow an acceptance that is being repeated without the lock. */
class ShortcutTest {
  private final CountingKey key = new CountingKey("a");
  private final Item item = new Forge("a", key).genuine();
  private final TrustStore trust = new TrustStore().add("a", key);
  private final ManualTime time = new ManualTime(START);

  /** The first is checked, the second recalled, and the third takes the shortcut. */
  private VerifyQueue primed(VerifyQueue.Builder builder) {
    // Few entries mean one slot, so that every claim meets the shortcut.
    VerifyQueue queue = builder.timeSource(time).rememberedEntries(32).build();
    for (int i = 0; i < 3; i++) {
      assertEquals("valid", verify(queue, item));
    }
    assertEquals(3, queue.stats().valid());
    return queue;
  }

  @Test
  void itServesNoOtherSignerMessageOrSeal() {
    for (VerifyQueue queue :
        List.of(primed(stepped(trust)), primed(stepped(Verdicts.cached(trust))))) {
      assertEquals("mismatch", verify(queue, new Item("a", Message.of("other"), item.signature())));
      assertEquals("unknown-key", verify(queue, item.from("b")));
      assertEquals("bad-seal", verify(queue, item.withSpoiledSeal()));
    }
  }

  @Test
  void itEndsWithEachWayOfRevoking() {
    List<Consumer<VerifyQueue>> ways =
        List.of(
            queue -> queue.revoke("a", key.id()),
            queue -> queue.revoke("a"),
            queue -> {
              trust.revoke("a", key.id());
              queue.invalidate("a");
            });
    for (Consumer<VerifyQueue> way : ways) {
      VerifyQueue queue = primed(stepped(Verdicts.cached(trust)));
      way.accept(queue);
      assertEquals("key-revoked", verify(queue, item));
    }
  }

  @Test
  void aBacklogTakesItAndLosesItToo() {
    VerifyQueue queue = primed(stepped(trust));
    assertEquals("valid", verdict(queue.verifyAll(List.of(item.signed())).get(0)));
    assertEquals(4, queue.stats().valid());
    queue.revoke("a");
    assertEquals("key-revoked", verdict(queue.verifyAll(List.of(item.signed())).get(0)));
  }

  @Test
  void theSameHeadWithAnotherSpliceStillTeachesTheGraph() {
    Forge forge = new Forge("a", key);
    Item first = forge.chain(3, true).get(0);
    Item spliced = forge.genuine(0);
    VerifyQueue queue = stepped(trust).rememberedEntries(32).build();
    CompletableFuture<Verified> waiting = submit(queue, first);
    for (int i = 0; i < 3; i++) {
      assertEquals("valid", verify(queue, spliced.edit(signature -> signature.clearSplices())));
    }
    assertEquals("waiting", verdict(waiting));
    assertEquals("valid", verify(queue, spliced));
    assertEquals("valid", verdict(waiting));
  }

  @Test
  void itLetsAKeyInUseBeRefreshedAheadOfTime() {
    VerifyQueue queue = primed(stepped(Verdicts.cached(trust)).keyLifetime(Duration.ofSeconds(10)));
    time.advance(Duration.ofSeconds(8));
    assertEquals("valid", verify(queue, item));
    assertEquals(2, queue.stats().keyLookups());
  }

  @Test
  void itEndsWhenTheStoreForgetsTheKey() {
    VerifyQueue queue = primed(stepped(trust));
    trust.replace("a", List.of());
    assertEquals("unknown-key", verify(queue, item));
  }

  @Test
  void itEndsWithAResolvedKeysLifetime() {
    VerifyQueue queue = primed(stepped(Verdicts.cached(trust)).keyLifetime(Duration.ofSeconds(10)));
    trust.revoke("a", key.id());
    time.advance(Duration.ofSeconds(10));
    assertEquals("key-revoked", verify(queue, item));
  }

  @Test
  void itEndsWhenALookUpForAnotherKeyRevokesThisOne() {
    VerifyQueue queue = primed(stepped(Verdicts.cached(trust)));
    trust.revoke("a", key.id());
    time.advance(Duration.ofSeconds(2));
    CompletableFuture<Verified> other =
        submit(queue, new Forge("a", new CountingKey("new")).genuine());
    for (int i = 0; i < 2; i++) {
      assertEquals("valid", verdict(submit(queue, item))); // The look-up has not been made yet.
    }
    Verdicts.drain(queue);
    assertEquals("unknown-key", verdict(other));
    assertEquals("key-revoked", verify(queue, item));
  }

  @Test
  void itEndsWhenTheQueueCloses() {
    VerifyQueue queue = primed(stepped(trust));
    queue.close();
    assertEquals("CLOSED", verify(queue, item));
  }
}
