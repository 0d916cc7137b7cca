package org.splicesig.verify;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.verify.Verdicts.START;
import static org.splicesig.verify.Verdicts.drain;
import static org.splicesig.verify.Verdicts.outcome;
import static org.splicesig.verify.Verdicts.parts;
import static org.splicesig.verify.Verdicts.reason;
import static org.splicesig.verify.Verdicts.repeat;
import static org.splicesig.verify.Verdicts.stepped;
import static org.splicesig.verify.Verdicts.verdict;
import static org.splicesig.verify.Verdicts.verdicts;

import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.splicesig.ManualTime;
import org.splicesig.Message;
import org.splicesig.RejectedException;
import org.splicesig.SignQueue;
import org.splicesig.Verified;
import org.splicesig.internal.KeyTable;
import org.splicesig.internal.TrustChecks;
import org.splicesig.keys.KeyId;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.TrustStore;
import org.splicesig.keys.TrustedKey;
import org.splicesig.proto.v1.Signature;

/** Invariant 1, as seeded properties over what real signing queues issue. */
class SameVerdictTest {
  @Test
  void theQueueAgreesWithTheStandaloneVerifierWhateverArrives() {
    Map<Class<?>, Set<String>> seen = new HashMap<>();
    for (int seed = 0; seed < 400; seed++) {
      run(seed, seen);
    }
    Set<String> all =
        Set.of(
            "valid",
            "malformed",
            "unsupported",
            "mismatch",
            "unknown-key",
            "key-revoked",
            "key-not-valid-then",
            "bad-seal");
    assertEquals(Map.of(Item.class, all, Bundled.class, all), seen);
  }

  private static void run(int seed, Map<Class<?>, Set<String>> seen) {
    Random random = new Random(seed);
    TrustStore trust = new TrustStore();
    List<Submission> items = new ArrayList<>();
    List<CountingKey> keys = new ArrayList<>();
    Map<String, List<Bundled>> listsBySigner = new HashMap<>();
    for (String signer : List.of("a", "a", "b")) {
      CountingKey key = new CountingKey("key " + keys.size());
      keys.add(key);
      trust.add(signer, terms(key, random));
      Traffic traffic = new Traffic(signer, key, 1 + random.nextInt(40), true, random);
      List<Item> genuine = traffic.all();
      key.checks.clear(); // The signing queue checked each seal too.
      genuine.forEach(item -> relay(item, items, random));
      List<Item> forged = forgeAbove(genuine, new Forge(signer, key), random);
      items.addAll(forged);

      List<Bundled> lists = listsBySigner.computeIfAbsent(signer, absent -> new ArrayList<>());
      lists.addAll(traffic.lists);
      for (int i = 0; i < 8; i++) {
        List<Item> from = i > 0 || forged.isEmpty() ? genuine : forged;
        int first = random.nextInt(from.size());
        lists.add(
            Bundled.packed(
                from.subList(first, Math.min(from.size(), first + 1 + random.nextInt(8)))));
      }
      for (int i = 0; i < 25; i++) {
        items.add(random.nextInt(items.size() + 1), relay(lists, random));
      }
    }
    if (random.nextBoolean()) {
      Collections.shuffle(items, random);
    }

    boolean forgets = random.nextInt(3) == 0;
    ManualTime time = new ManualTime(START);
    VerifyQueue queue =
        stepped(List.of(trust, Verdicts.cached(trust), new Table(trust)).get(random.nextInt(3)))
            .timeSource(time)
            .policy(List.of(Policy.values()).get(random.nextInt(3)))
            .capacity(1 + random.nextInt(1600), 1 << 30)
            .rememberedEntries(forgets ? 1 + random.nextInt(10) : 65_536)
            .keyLifetime(Duration.ofSeconds(1 + random.nextInt(30)))
            .build();
    List<CompletableFuture<?>> futures = new ArrayList<>();
    Map<String, List<CompletableFuture<?>>> byTag = new HashMap<>();
    List<CompletableFuture<Boolean>> forcesEndedLast = new ArrayList<>();
    int calm = 8 + random.nextInt(200);
    for (Submission item : items) {
      boolean strict = seed % 4 == 0 && futures.size() % 7 == 0;
      String tag = "tag " + random.nextInt(9);
      CompletableFuture<?> future = item.submitTo(strict ? queue.strict() : queue, tag);
      futures.add(future);
      byTag.computeIfAbsent(tag, absent -> new ArrayList<>()).add(future);
      int any = random.nextInt(futures.size());
      switch (random.nextInt(calm)) {
        case 0 -> items.get(any).force(queue, futures.get(any));
        case 1 -> {
          List<CompletableFuture<?>> tagged = List.copyOf(byTag.get(tag));
          forcesEndedLast.add(
              queue.forceTag(tag).thenApply(over -> tagged.stream().allMatch(Future::isDone)));
        }
        case 2 -> futures.get(any).cancel(false);
        case 3 -> queue.invalidate(item.signer());
        case 4 -> time.advance(Duration.ofSeconds(random.nextInt(20)));
        case 5, 6 -> queue.process();
        case 7 -> drain(queue);
        default -> {}
      }
    }
    for (drain(queue); queue.stats().depth() > 0; drain(queue)) {
      time.advance(queue.nextStepIn().orElseThrow());
    }

    VerifyStats stats = queue.stats();
    assertEquals(0, stats.depthBytes(), "seed " + seed);
    assertEquals(
        items.stream().mapToLong(Submission::size).sum(),
        stats.valid()
            + stats.cancelled()
            + stats.rejected().values().stream().mapToLong(n -> n).sum(),
        "seed " + seed);
    assertTrue(forcesEndedLast.stream().allMatch(force -> force.getNow(false)), "seed " + seed);
    if (!forgets) { // Invariant 6
      int most = seed % 4 == 0 ? 2 : 1; // Strict messages are checked apart from the rest.
      keys.forEach(
          key -> assertTrue(key.checks.values().stream().allMatch(n -> n <= most), "seed " + seed));
    }
    for (int i = 0; i < items.size(); i++) {
      CompletableFuture<?> future = futures.get(i);
      if (!future.isCancelled()) {
        String where = "seed " + seed + ", item " + i;
        assertEquals(outcome(items.get(i).alone(trust)), outcome(future), where);
        if (seed % 4 == 0 && i % 7 == 0 && verdict(future).equals("valid")) {
          assertTrue(parts(future).stream().allMatch(part -> part.verified().sealChecked()), where);
        }
        seen.computeIfAbsent(items.get(i).getClass(), absent -> new HashSet<>())
            .add(reason(future));
      }
    }
  }

  /** A store seen as the service's table of keys is. */
  private record Table(TrustStore store) implements KeyTable {
    @Override
    public TrustedKey find(String signer, KeyId id) throws RejectedException {
      return store.find(signer, id).orElseThrow(() -> TrustChecks.unknownKey(id));
    }

    @Override
    public CompletionStage<List<TrustedKey>> resolve(String signer) {
      return store.resolve(signer);
    }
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
  private static void relay(Item item, List<Submission> out, Random random) {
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

  /** Cuts, joins and tampers with a signer's lists, which may be under several keys. */
  private static Bundled relay(List<Bundled> lists, Random random) {
    Bundled[] pieces = new Bundled[1 + random.nextInt(3)];
    for (int i = 0; i < pieces.length; i++) {
      Bundled piece = lists.get(random.nextInt(lists.size()));
      pieces[i] =
          switch (random.nextInt(12)) {
            case 0 -> piece.withSpoiledSeal();
            case 1, 2, 3 ->
                piece.cut(random.ints(1 + random.nextInt(4), 0, piece.size()).toArray());
            default -> piece;
          };
    }
    Bundled list = Bundled.joined(pieces);
    return switch (random.nextInt(16)) {
      case 0 -> list.flip(random.nextInt(list.bundle().size() * 8));
      case 1 -> list.flip(random.nextInt(40 * 8)); // In the counts, the kind, key id or time.
      case 2 -> list.from(list.signer().equals("a") ? "b" : "a");
      case 3 -> list.with(list.messages().withContext("another"));
      case 4 -> list.with(list.messages().subList(1, list.size()));
      default -> list;
    };
  }

  /** Returns forged heads that vouch for genuine entries, spoiled ones and each other. */
  private static List<Item> forgeAbove(List<Item> genuine, Forge forge, Random random) {
    List<Item> out = new ArrayList<>();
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
    return out;
  }

  @Test
  void aWholeStreamTakesOneCheckForEachSealInFlightOrFailed() {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      CountingKey key = new CountingKey("a");
      Traffic traffic = new Traffic("a", key, 1000, false, random);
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
