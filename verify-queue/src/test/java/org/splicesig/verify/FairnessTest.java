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

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.ManualTime;
import org.splicesig.Verified;
import org.splicesig.keys.TrustStore;

/** One peer's flood of forged heads does not keep another's message waiting. */
class FairnessTest {
  private static final int FLOOD = 10_000;

  private final CountingKey key = new CountingKey("a");
  private final Forge forge = new Forge("a", key);
  private final TrustStore trust = new TrustStore().add("a", key);
  private final ManualTime time = new ManualTime(Verdicts.START);

  private List<Item> forgeries(int count) {
    forge.roots = false;
    return Stream.generate(() -> forge.head(new CountingKey("forger"))).limit(count).toList();
  }

  private static List<CompletableFuture<Verified>> flood(VerifyQueue queue, List<Item> items) {
    return queue.forPeer("flooder").verifyAll(items.stream().map(Item::signed).toList());
  }

  private static CompletableFuture<Verified> verifyAsHonest(VerifyQueue queue, Item item) {
    return queue.forPeer("honest").verify(item.signer(), item.message(), item.bytes());
  }

  private static long checksUntilValid(VerifyQueue queue, CompletableFuture<Verified> future) {
    long before = queue.stats().publicKeyChecks();
    while (!future.isDone()) {
      assertTrue(queue.process());
    }
    assertEquals("valid", verdict(future));
    return queue.stats().publicKeyChecks() - before;
  }

  @Test
  void aGenuineMessageTakesTheNextTurn() {
    VerifyQueue queue = stepped(trust).build();
    List<CompletableFuture<Verified>> forged = flood(queue, forgeries(FLOOD));
    for (int i = 0; i < 20; i++) {
      assertTrue(checksUntilValid(queue, verifyAsHonest(queue, forge.head(key))) <= 2);
      queue.process();
    }
    drain(queue);
    assertEquals(repeat(FLOOD, "bad-seal"), verdicts(forged));
    assertEquals(0, queue.stats().depthBytes());
  }

  @Test
  void norCanItBeBuriedUnderForgeriesOrAtTheBackOfAFlood() {
    VerifyQueue queue = stepped(trust).build();
    forge.roots = false;
    Item genuine = forge.genuine();
    List<Item> items = new ArrayList<>(forge.chain(FLOOD, false));
    items.add(genuine);
    flood(queue, items);
    assertTrue(checksUntilValid(queue, verifyAsHonest(queue, genuine)) <= 4);
  }

  @Test
  void aFloodThatIsSpreadOverManySignersIsStillOnePeers() {
    List<Item> items = new ArrayList<>();
    for (Item item : forgeries(1000)) {
      trust.add("s" + items.size(), key);
      items.add(item.from("s" + items.size()));
    }
    VerifyQueue queue = stepped(trust).build();
    flood(queue, items);
    assertTrue(checksUntilValid(queue, verifyAsHonest(queue, forge.head(key))) <= 2);
  }

  @ParameterizedTest
  @EnumSource(Policy.class)
  void messagesThatNobodyForcesTakeTurnsToo(Policy policy) {
    VerifyQueue queue = stepped(trust).policy(policy).timeSource(time).build();
    submit(queue.forPeer("flooder"), forgeries(1000));
    time.advance(Duration.ofSeconds(1));
    CompletableFuture<Verified> genuine = submit(queue.forPeer("honest"), forge.head(key));
    if (policy == Policy.DEFERRED) {
      time.advance(Duration.ofMinutes(1));
    }
    assertTrue(checksUntilValid(queue, genuine) <= 2);
  }

  @Test
  void aForgedSealCostsItsSenderEightTurns() {
    VerifyQueue queue = stepped(trust).build();
    flood(queue, forgeries(1000));
    for (int i = 0; i < 1000; i++) {
      assertFalse(verifyAsHonest(queue, forge.head(key)).isDone());
    }
    for (int checks = 0; checks < 1000; checks++) {
      queue.process();
    }
    assertEquals(900, queue.stats().valid());
  }

  @Test
  void aPeerThatHadTheQueueToItselfOwesNothing() {
    VerifyQueue queue = stepped(trust).build();
    List<CompletableFuture<Verified>> earlier = new ArrayList<>();
    for (int i = 0; i < 600; i++) {
      earlier.add(verifyAsHonest(queue, forge.head(key)));
    }
    checksUntilValid(queue, earlier.get(499));
    flood(queue, forgeries(1000));
    assertTrue(checksUntilValid(queue, earlier.get(500)) <= 2);
  }

  @Test
  void aPeerThatKeepsComingAndGoingTakesNoMoreThanItsTurns() {
    VerifyQueue queue = stepped(trust).build();
    for (int i = 0; i < 200; i++) {
      assertFalse(verifyAsHonest(queue, forge.head(key)).isDone());
    }
    List<CompletableFuture<Verified>> forged = flood(queue, forgeries(1));
    for (int checks = 0; checks < 100; checks++) {
      queue.process();
      if (forged.get(0).isDone()) {
        forged = flood(queue, forgeries(1));
      }
    }
    assertEquals(90, queue.stats().valid());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void forgeriesAboveAChainDoNotCostItACheckForEachHead(boolean shuffled) {
    VerifyQueue queue = stepped(trust).build();
    forge.roots = false;
    List<Item> chain = new ArrayList<>(forge.chain(200, true));
    flood(queue, forge.chain(1000, false));
    if (shuffled) {
      Collections.shuffle(chain, new Random(1));
    }
    long checks = 0;
    for (var future :
        queue.forPeer("honest").verifyAll(chain.stream().map(Item::signed).toList())) {
      checks += checksUntilValid(queue, future);
    }
    assertTrue(checks <= (shuffled ? 10 : 3), "checks: " + checks);
  }

  @Test
  void anotherPeersStrictOrCancelledCopiesCostAChainNothing() {
    VerifyQueue queue = stepped(trust).build();
    List<Item> items = new ArrayList<>(forge.chain(20, true));
    forge.genuine();
    forge.genuine();
    Item top = forge.genuine(19, 20);
    items.add(top);
    submit(queue.forPeer("other").strict(), items);
    CompletableFuture<Verified> copy =
        submit(queue.forPeer("other"), top.edit(signature -> signature.removeSplices(1)));
    List<CompletableFuture<Verified>> own = submit(queue.forPeer("honest"), items);
    copy.cancel(false);
    queue.force(own.get(0));
    assertEquals(1, checksUntilValid(queue, own.get(0)));
    assertEquals(repeat(21, "valid"), verdicts(own));
  }
}
