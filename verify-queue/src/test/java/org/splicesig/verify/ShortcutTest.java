package org.splicesig.verify;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.splicesig.verify.Verdicts.START;
import static org.splicesig.verify.Verdicts.stepped;
import static org.splicesig.verify.Verdicts.verify;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.splicesig.ManualTime;
import org.splicesig.Message;
import org.splicesig.keys.TrustStore;

/** What may follow an acceptance that is being repeated without the lock. */
class ShortcutTest {
  private final CountingKey key = new CountingKey("a");
  private final Item item = new Forge("a", key).genuine();
  private final TrustStore trust = new TrustStore().add("a", key);
  private final ManualTime time = new ManualTime(START);

  /** The first is checked, the second recalled, and the third takes the shortcut. */
  private VerifyQueue primed(VerifyQueue.Builder builder) {
    VerifyQueue queue = builder.timeSource(time).build();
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
    assertEquals("unknown-key", verify(queue, new Forge("a", new CountingKey("new")).genuine()));
    assertEquals("key-revoked", verify(queue, item));
  }

  @Test
  void itEndsWhenTheQueueCloses() {
    VerifyQueue queue = primed(stepped(trust));
    queue.close();
    assertEquals("CLOSED", verify(queue, item));
  }
}
