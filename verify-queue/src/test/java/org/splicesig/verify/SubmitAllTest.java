package org.splicesig.verify;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.verify.Verdicts.drain;
import static org.splicesig.verify.Verdicts.repeat;
import static org.splicesig.verify.Verdicts.stepped;
import static org.splicesig.verify.Verdicts.verdicts;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.splicesig.Message;
import org.splicesig.Verified;
import org.splicesig.keys.TrustStore;

class SubmitAllTest {
  private final CountingKey key = new CountingKey("a");
  private final Forge forge = new Forge("a", key);
  private final VerifyQueue.Builder builder =
      stepped(new TrustStore().add("a", key)).policy(Policy.DEFERRED);

  private static List<SignedMessage> signed(List<Item> items) {
    return items.stream().map(Item::signed).toList();
  }

  @Test
  void theMessagesWaitUnderTheirTagsAndEachGetsItsOwnVerdict() {
    VerifyQueue queue = builder.build();
    Item good = forge.head(key);
    List<CompletableFuture<Verified>> tagged =
        queue.submitAll(
            signed(
                List.of(
                    good.withSpoiledSeal(),
                    new Item("a", Message.of("another"), good.signature()),
                    good)),
            "t",
            "u");
    List<CompletableFuture<Verified>> untagged = queue.submitAll(signed(List.of(forge.head(key))));
    drain(queue);
    assertEquals(List.of("waiting", "mismatch", "waiting"), verdicts(tagged));

    CompletableFuture<Void> forced = queue.forceTag("u");
    drain(queue);
    assertTrue(forced.isDone());
    assertEquals(List.of("bad-seal", "mismatch", "valid"), verdicts(tagged));
    assertEquals(List.of("waiting"), verdicts(untagged));
    assertTrue(untagged.get(0).cancel(false));
    assertEquals(0, queue.stats().depth());
  }

  @Test
  void theyAreAdmittedWholeOrRefusedWhole() {
    VerifyQueue queue = builder.capacity(2, 1 << 20).intake(2, 1 << 20).build();
    List<SignedMessage> chain = signed(forge.chain(10, true));
    List<CompletableFuture<Verified>> first = queue.submitAll(chain);
    assertEquals(repeat(10, "OVERLOADED"), verdicts(queue.submitAll(chain)));
    drain(queue); // The queue is past its capacity, which forces the oldest.
    assertEquals(repeat(10, "valid"), verdicts(first));
    assertEquals(1, queue.stats().publicKeyChecks());
  }

  @Test
  void aBadTagAdmitsNothing() {
    VerifyQueue queue = builder.build();
    List<SignedMessage> chain = signed(forge.chain(2, true));
    assertThrows(IllegalArgumentException.class, () -> queue.submitAll(chain, "t".repeat(1025)));
    assertEquals(0, queue.stats().depth());
  }
}
