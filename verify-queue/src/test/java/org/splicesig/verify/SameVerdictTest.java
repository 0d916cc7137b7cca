package org.splicesig.verify;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.verify.Verdicts.START;
import static org.splicesig.verify.Verdicts.drain;
import static org.splicesig.verify.Verdicts.repeat;
import static org.splicesig.verify.Verdicts.stepped;
import static org.splicesig.verify.Verdicts.submit;
import static org.splicesig.verify.Verdicts.verdict;
import static org.splicesig.verify.Verdicts.verdicts;

import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.splicesig.ManualTime;
import org.splicesig.Message;
import org.splicesig.SignQueue;
import org.splicesig.Verified;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.TrustStore;
import org.splicesig.keys.TrustedKey;
import org.splicesig.proto.v1.Signature;

/** Invariant 1, as seeded properties over what real signing queues issue. */
class SameVerdictTest {
  @Test
  void theQueueAgreesWithTheStandaloneVerifierWhateverArrives() {
    Set<String> seen = new HashSet<>();
    for (int seed = 0; seed < 400; seed++) {
      seen.addAll(run(seed));
    }
    assertEquals(
        Set.of(
            "valid",
            "malformed",
            "unsupported",
            "mismatch",
            "unknown-key",
            "key-revoked",
            "key-not-valid-then",
            "bad-seal"),
        seen);
  }

  private static Set<String> run(int seed) {
    Random random = new Random(seed);
    TrustStore trust = new TrustStore();
    List<Item> items = new ArrayList<>();
    List<CountingKey> keys = new ArrayList<>();
    for (String signer : List.of("a", "a", "b")) {
      CountingKey key = new CountingKey("key " + keys.size());
      keys.add(key);
      trust.add(signer, terms(key, random));
      List<Item> genuine = new Traffic(signer, key, 1 + random.nextInt(40), random).all();
      key.checks.clear(); // The signing queue checked each seal too.
      genuine.forEach(item -> relay(item, items, random));
      forgeAbove(genuine, new Forge(signer, key), items, random);
    }
    if (random.nextBoolean()) {
      Collections.shuffle(items, random);
    }

    boolean forgets = random.nextInt(3) == 0;
    ManualTime time = new ManualTime(START);
    VerifyQueue queue =
        stepped(random.nextBoolean() ? trust : Verdicts.cached(trust))
            .timeSource(time)
            .policy(List.of(Policy.values()).get(random.nextInt(3)))
            .capacity(1 + random.nextInt(800), 1 << 30)
            .rememberedEntries(forgets ? 1 + random.nextInt(10) : 65_536)
            .keyLifetime(Duration.ofSeconds(1 + random.nextInt(30)))
            .build();
    List<CompletableFuture<Verified>> futures = new ArrayList<>();
    int calm = 8 + random.nextInt(200);
    for (Item item : items) {
      boolean strict = seed % 4 == 0 && futures.size() % 7 == 0;
      futures.add(submit(strict ? queue.strict() : queue, item, "tag " + random.nextInt(9)));
      switch (random.nextInt(calm)) {
        case 0 -> queue.force(futures.get(random.nextInt(futures.size())));
        case 1 -> queue.forceTag("tag " + random.nextInt(9));
        case 2 -> futures.get(random.nextInt(futures.size())).cancel(false);
        case 3 -> queue.invalidate(item.signer());
        case 4 -> time.advance(Duration.ofSeconds(random.nextInt(20)));
        case 5, 6 -> queue.process();
        case 7 -> drain(queue);
        default -> {}
      }
    }
    while (queue.stats().depth() > 0) {
      time.advance(queue.nextStepIn().orElseThrow());
      drain(queue);
    }

    assertEquals(0, queue.stats().depthBytes(), "seed " + seed);
    if (!forgets) { // Invariant 6
      int most = seed % 4 == 0 ? 2 : 1; // Strict messages are checked apart from the rest.
      keys.forEach(
          key -> assertTrue(key.checks.values().stream().allMatch(n -> n <= most), "seed " + seed));
    }
    Set<String> seen = new HashSet<>();
    for (int i = 0; i < items.size(); i++) {
      if (!futures.get(i).isCancelled()) {
        String expected = Verdicts.alone(trust, items.get(i));
        assertEquals(expected, verdict(futures.get(i)), "seed " + seed + ", item " + i);
        if (seed % 4 == 0 && i % 7 == 0 && expected.equals("valid")) {
          assertTrue(futures.get(i).join().sealChecked(), "seed " + seed + ", item " + i);
        }
        seen.add(expected);
      }
    }
    return seen;
  }

  private static TrustedKey terms(CountingKey key, Random random) {
    TrustedKey always = TrustedKey.of(key);
    return switch (random.nextInt(10)) {
      case 0 -> always.asRevoked();
      case 1 -> always.withNotBefore(START.plusMillis(random.nextInt(120)));
      case 2 -> always.withNotAfter(START.plusMillis(random.nextInt(120)));
      default -> always;
    };
  }

  /** Loses, repeats or tampers with an item, as a hostile relay would. */
  private static void relay(Item item, List<Item> out, Random random) {
    for (int copies = random.nextInt(3); copies > 0; copies--) {
      out.add(
          switch (random.nextInt(24)) {
            case 0 -> item.withSpoiledSeal();
            case 1 -> item.edit(s -> s.setHead(Item.flip(s.getHead(), random.nextInt(149 * 8))));
            case 2 -> item.edit(s -> s.setLeafIndex(s.getLeafIndex() ^ (1 << random.nextInt(3))));
            case 3 -> item.edit(Signature.Builder::clearSplices);
            case 4 -> item.from(item.signer().equals("a") ? "b" : "a");
            case 5 -> new Item(item.signer(), item.message().withContext(""), item.signature());
            case 6 ->
                item.edit(
                    s ->
                        s.getPath().isEmpty()
                            ? s
                            : s.setPath(
                                Item.flip(s.getPath(), random.nextInt(s.getPath().size() * 8))));
            case 7 ->
                item.edit(
                    s ->
                        s.getSplicesCount() == 0
                            ? s
                            : s.setSplices(
                                0,
                                s.getSplices(0).toBuilder()
                                    .setEntryId(Item.flip(s.getSplices(0).getEntryId(), 0))));
            default -> item;
          });
    }
  }

  /** Adds forged heads that vouch for genuine entries, spoiled ones and each other. */
  private static void forgeAbove(List<Item> genuine, Forge forge, List<Item> out, Random random) {
    for (int size = 0, count = random.nextInt(30); count > 0; count--, size++) {
      if (random.nextBoolean()) {
        Item item = genuine.get(random.nextInt(genuine.size()));
        out.add(forge.append(random.nextInt(4) == 0 ? item.withSpoiledSeal() : item));
      } else {
        out.add(
            forge.forged(
                size == 0 ? new int[0] : random.ints(3, 0, size).distinct().sorted().toArray()));
      }
    }
  }

  @Test
  void aWholeStreamTakesOneCheckForEachSealInFlightOrFailed() {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      CountingKey key = new CountingKey("a");
      Traffic traffic = new Traffic("a", key, 1000, random);
      for (List<Item> stream : traffic.byStream.values()) {
        Collections.shuffle(stream, random);
        VerifyQueue queue = stepped(new TrustStore().add("a", key)).build();
        List<CompletableFuture<Verified>> futures =
            queue.verifyAll(stream.stream().map(Item::signed).toList());
        drain(queue);
        assertEquals(repeat(stream.size(), "valid"), verdicts(futures));
        assertTrue(
            queue.stats().publicKeyChecks() <= traffic.sealsInFlight + traffic.failedSeals,
            "seed " + seed);
      }
    }
  }

  @Tag("both-providers")
  @Test
  void changingAnyBitGetsASignatureRejectedAloneAndWhereItsBatchIsTrusted() {
    SigningKey key = SigningKey.generate();
    TrustStore trust = new TrustStore().add("a", key.publicKey());
    SignQueue signer = SignQueue.builder(key).stepped().maxBatch(5).build();
    List<CompletableFuture<byte[]>> signed = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      signed.add(signer.sign(Message.of("m" + i), "stream " + i / 5 % 2));
    }
    signer.close();
    VerifyQueue queue = stepped(trust).build();
    Message message = Message.of("m18");
    ByteString good = ByteString.copyFrom(signed.get(18).join());
    Set<String> rejections =
        Set.of("malformed", "unsupported", "mismatch", "unknown-key", "bad-seal");
    for (int bit = 0; bit < good.size() * 8; bit++) {
      // A neighbour first, so that the flipped copy meets a remembered path at each height.
      int neighbour = 15 + bit % 5;
      CompletableFuture<Verified> before =
          queue.verify("a", Message.of("m" + neighbour), signed.get(neighbour).join());
      drain(queue);
      byte[] flipped = Item.flip(good, bit).toByteArray();
      CompletableFuture<Verified> queued = queue.verify("a", message, flipped);
      drain(queue);
      assertEquals("valid", verdict(before));
      assertTrue(rejections.contains(verdict(queued)), "bit " + bit);
      assertEquals(Verdicts.alone(trust, "a", message, flipped), verdict(queued), "bit " + bit);
    }
  }
}
