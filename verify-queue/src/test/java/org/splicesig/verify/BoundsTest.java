package org.splicesig.verify;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.verify.Verdicts.drain;
import static org.splicesig.verify.Verdicts.repeat;
import static org.splicesig.verify.Verdicts.stepped;
import static org.splicesig.verify.Verdicts.submit;
import static org.splicesig.verify.Verdicts.verdict;
import static org.splicesig.verify.Verdicts.verdicts;
import static org.splicesig.verify.Verdicts.verify;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.Verified;
import org.splicesig.internal.EntryId;
import org.splicesig.keys.KeyId;
import org.splicesig.keys.TrustStore;

/** Invariant 5. Work is counted, not timed. */
class BoundsTest {
  private static final int MILLION = 1_000_000;

  private final CountingKey key = new CountingKey("a");
  private final Forge forge = new Forge("a", key);
  private final TrustStore trust = new TrustStore().add("a", key);

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void forcingAChainOfAMillionHeadsFromItsOldestIsLinear(boolean genuine) {
    VerifyQueue queue = stepped(trust).capacity(MILLION, Long.MAX_VALUE).build();
    List<CompletableFuture<Verified>> futures = new ArrayList<>();
    forge.roots = false;
    for (int i = 0; i < MILLION; i++) {
      futures.add(submit(queue, genuine ? forge.genuine() : forge.forged()));
    }
    queue.force(futures.get(0));
    drain(queue);
    assertEquals(genuine ? 1 : 3, queue.stats().publicKeyChecks());
    for (CompletableFuture<Verified> future : futures) {
      queue.force(future);
      drain(queue);
      key.checks.clear();
      assertEquals(genuine ? "valid" : "bad-seal", verdict(future));
      assertTrue(queue.searchSteps() <= 2L * MILLION);
    }
    assertEquals(genuine ? 1 : MILLION, queue.stats().publicKeyChecks());
    assertEquals(65_536, queue.stats().rememberedEntries());
  }

  @Test
  void searchesThatEachMeetTheLastStayLinear() {
    int teeth = 20_000;
    VerifyQueue queue = stepped(trust).capacity(MILLION, Long.MAX_VALUE).build();
    List<CompletableFuture<Verified>> leaves = new ArrayList<>();
    for (int i = 0; i < teeth; i++) {
      leaves.add(submit(queue, forge.append(new Forge("a", key).head(new CountingKey("x" + i)))));
    }
    forge.forged(); // Never sent, so that the spine starts clear of the leaves.
    for (int i = 0; i < 3 * teeth; i++) {
      assertFalse(submit(queue, i < teeth ? forge.forged(i) : forge.forged()).isDone());
    }
    for (int i = teeth - 1; i >= 0; i--) {
      queue.force(leaves.get(i));
      drain(queue);
    }
    assertEquals(repeat(teeth, "bad-seal"), verdicts(leaves));
    assertTrue(queue.searchSteps() <= 12L * teeth, "steps: " + queue.searchSteps());
  }

  @Test
  void aFullQueueForcesItsOldestAndDropsNothing() {
    for (VerifyQueue.Builder builder :
        List.of(stepped(trust).capacity(10, 1 << 30), stepped(trust).capacity(MILLION, 12_000))) {
      VerifyQueue queue = builder.build();
      List<CompletableFuture<Verified>> futures = new ArrayList<>();
      for (int i = 0; i < 100; i++) {
        futures.add(submit(queue, forge.head(key)));
        drain(queue);
        assertTrue(queue.stats().depth() <= 12);
      }
      assertEquals(repeat(88, "valid"), verdicts(futures.subList(0, 88)));
      assertEquals(repeat(10, "waiting"), verdicts(futures.subList(90, 100)));
    }
  }

  @Test
  void aFullIntakeRefusesButStillAnswersFromMemory() {
    VerifyQueue queue = stepped(trust).capacity(2, 1 << 30).intake(1, 1 << 30).build();
    Item known = forge.genuine();
    assertEquals("valid", verify(queue, known));
    assertEquals(
        List.of("waiting", "waiting", "waiting", "OVERLOADED"),
        verdicts(submit(queue, forge.chain(4, true))));
    assertEquals("valid", verdict(submit(queue, known)));
    assertEquals(
        List.of("OVERLOADED"), verdicts(queue.verifyAll(List.of(forge.genuine().signed()))));
  }

  @Test
  void aFullIntakeBlocksUntilThereIsRoom() {
    VerifyQueue queue =
        VerifyQueue.builder(trust)
            .policy(Policy.DEFERRED)
            .capacity(3, 1 << 30)
            .intake(2, 1 << 30)
            .build();
    for (int i = 0; i < 2000; i++) {
      assertFalse(submit(queue, forge.head(key)).isCompletedExceptionally());
      assertTrue(queue.stats().depth() <= 5);
    }
    queue.close();
    assertEquals(2000, queue.stats().valid());
  }

  @Test
  void theLeastRecentVerdictIsForgottenAndCostsOneMoreCheck() {
    VerifyQueue queue = stepped(trust).rememberedEntries(2).build();
    List<Item> items = List.of(forge.head(key), forge.head(key), forge.head(key));
    for (int i : new int[] {0, 1, 0, 2, 0}) {
      assertEquals("valid", verify(queue, items.get(i)));
    }
    assertEquals(3, queue.stats().publicKeyChecks());
    assertEquals("valid", verify(queue, items.get(1)));
    assertEquals(4, queue.stats().publicKeyChecks());
  }

  @Test
  void aHeadsNumbersSizeNothing() {
    VerifyQueue queue = stepped(trust).build();
    Item item = forge.genuine();
    ByteBuffer head = ByteBuffer.wrap(item.signature().getHead().toByteArray());
    head.putInt(77, (1 << 20) - 1).putInt(81, (1 << 20) - 1);
    assertFalse(
        submit(queue, item.edit(s -> s.setHead(ByteString.copyFrom(head.array())))).isDone());
    assertTrue(queue.stats().depthBytes() < 3000);
  }

  /** HashMap keeps colliding keys in a tree only if they are comparable. */
  @Test
  void everyMapKeyThatAnAdversaryChoosesIsOrdered() {
    EntryId one = new EntryId(0, 0, 0, 0x1_0000_0001L);
    EntryId other = new EntryId(0, 0, 0, 0x2_0000_0002L);
    assertEquals(one.hashCode(), other.hashCode());
    assertTrue(one.compareTo(other) < 0 && other.compareTo(one) > 0);
    KeyId id = KeyId.parse("1".repeat(32));
    assertEquals(id.hashCode(), KeyId.parse("2".repeat(32)).hashCode());
    assertTrue(id.compareTo(KeyId.parse("2".repeat(32))) < 0);
  }
}
