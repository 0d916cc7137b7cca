package org.splicesig;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.Bundles.verdict;
import static org.splicesig.ModelBatch.bundle;
import static org.splicesig.Signing.KEY;
import static org.splicesig.Signing.drain;
import static org.splicesig.Signing.message;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.splicesig.tree.VectorSwitch;

/** Expanding, packing, cutting and joining, held to {@link ModelBatch}. */
class BundleTest {
  @Test
  void everySubsetOfEverySmallBatch() throws Exception {
    for (int size = 1; size <= 12; size++) {
      ModelBatch batch = new ModelBatch(size);
      Bundle whole = Bundle.parse(batch.whole());
      for (long subset = 1; subset < 1L << size; subset++) {
        check(batch, whole, BitSet.valueOf(new long[] {subset}));
      }
    }
  }

  @Test
  void scatteredLeavesOfLargerBatchesInVectorLanes() throws Exception {
    Random random = new Random(1);
    try (VectorSwitch vectors = VectorSwitch.on()) {
      for (int size : new int[] {31, 64, 65, 129, 200, 511, 1025}) {
        ModelBatch batch = new ModelBatch(size);
        for (double share : new double[] {0, 0.05, 0.5, 0.95}) {
          BitSet leaves = new BitSet();
          leaves.set(random.nextInt(size));
          IntStream.range(0, size).filter(i -> random.nextDouble() < share).forEach(leaves::set);
          check(batch, Bundle.parse(batch.whole()), leaves);
        }
      }
      assertTrue(vectors.isOn());
    }
  }

  private static void check(ModelBatch batch, Bundle whole, BitSet subset) throws Exception {
    int[] leaves = subset.stream().toArray();
    MessageList messages = batch.messagesAt(leaves);
    List<byte[]> signatures = Arrays.stream(leaves).mapToObj(batch::signature).toList();
    byte[] expected = bundle(batch.packedPart(subset));
    String name = subset + " of " + whole.size();
    assertArrayEquals(expected, Bundle.pack(messages, signatures), name);
    assertArrayEquals(expected, whole.cut(batch.messages, leaves), name);
    assertExpands(batch, expected, leaves);
  }

  private static void assertExpands(ModelBatch batch, byte[] bundle, int... leaves)
      throws RejectedException {
    assertArrayEquals(
        Arrays.stream(leaves).mapToObj(batch::signature).toArray(),
        Bundle.parse(bundle).signatures(batch.messagesAt(leaves)).toArray());
  }

  @Test
  void seededAndListedSpansMayTouchAnywhere() throws Exception {
    for (int size = 3; size <= 17; size++) {
      for (int from = 1; from < size; from++) {
        for (int to = from + 1; to < size; to++) {
          ModelBatch batch = new ModelBatch(size, from, to);
          byte[] middle = batch.seededSpan(from, to - from);
          assertExpands(batch, bundle(batch.partOf(middle)), IntStream.range(from, to).toArray());
          byte[] all =
              batch.partOf(batch.listedSpan(0, from), middle, batch.seededSpan(to, size - to));
          assertExpands(batch, bundle(all), IntStream.range(0, size).toArray());
        }
      }
    }
  }

  @Test
  void anyTwoSubsetsJoinAndPackInEitherOrder() throws Exception {
    ModelBatch batch = new ModelBatch(6);
    for (long i = 1; i < 64; i++) {
      for (long j = 1; j < 64; j++) {
        BitSet a = BitSet.valueOf(new long[] {i});
        BitSet b = BitSet.valueOf(new long[] {j});
        int[] leaves = IntStream.concat(a.stream(), b.stream()).toArray();
        byte[] joined =
            Bundle.join(List.of(bundle(batch.packedPart(a)), bundle(batch.packedPart(b))));
        assertArrayEquals(bundle(batch.packedPart(a), batch.packedPart(b)), joined);
        assertExpands(batch, joined, leaves);

        // Packing makes one part of them if the leaves keep rising.
        byte[] packed =
            Bundle.parse(joined)
                .cut(batch.messagesAt(leaves), IntStream.range(0, leaves.length).toArray());
        BitSet both = BitSet.valueOf(new long[] {i | j});
        assertArrayEquals(
            a.length() <= b.nextSetBit(0) ? bundle(batch.packedPart(both)) : joined, packed);
      }
    }
  }

  @Test
  void joiningKeepsSeedsAndCountsEveryPart() throws Exception {
    ModelBatch batch = new ModelBatch(3);
    byte[] part = batch.partOf(batch.seededSpan(0, 3));
    assertArrayEquals(
        bundle(part, part, part, part, part),
        Bundle.join(List.of(bundle(part, part), bundle(part), bundle(part, part))));
    assertThrows(RejectedException.class, () -> Bundle.join(List.of(bundle(part), part)));
    assertThrows(IllegalArgumentException.class, () -> Bundle.join(List.of()));
  }

  @Test
  void packingBeginsAPartAtAnotherHeadOrSeal() throws Exception {
    ModelBatch first = new ModelBatch(4);
    ModelBatch resealed = new ModelBatch(4);
    resealed.seal = new byte[] {1};
    ModelBatch other = new ModelBatch(5);
    assertArrayEquals(
        bundle(
            first.partOf(first.listedSpan(0, 1)),
            resealed.partOf(resealed.listedSpan(1, 1)),
            other.partOf(other.listedSpan(2, 1))),
        Bundle.pack(
            first.messagesAt(0, 1, 2),
            List.of(first.signature(0), resealed.signature(1), other.signature(2))));
  }

  @Test
  void aPackedPartKeepsTheLowestSixteenOfItsSignaturesSplices() throws Exception {
    SignQueue queue = SignQueue.builder(KEY).stepped().build();
    for (int batch = 0; batch < 21; batch++) {
      assertFalse(queue.sign(message(0), "stream " + batch).isDone());
      drain(queue);
    }
    List<CompletableFuture<byte[]>> signed =
        IntStream.range(0, 20)
            .mapToObj(i -> queue.sign(message(i), "stream " + i * 7 % 20))
            .toList();
    drain(queue);
    MessageList messages = Bundles.list(20);
    byte[] packed = Bundle.pack(messages, signed.stream().map(CompletableFuture::join).toList());
    assertEquals(
        List.of(IntStream.range(0, 16).boxed().toList()),
        Bundle.parse(packed).parts().stream().map(Bundle.Part::splicedIndexes).toList());
    assertEquals("valid", verdict(messages, packed));
  }

  @Test
  void packingNamesTheSignatureThatIsWrong() {
    ModelBatch batch = new ModelBatch(3);
    for (byte[] wrong : List.of(batch.signature(2), new byte[] {1})) {
      List<byte[]> signatures = List.of(batch.signature(0), wrong, batch.signature(2));
      RejectedException e =
          assertThrows(RejectedException.class, () -> Bundle.pack(batch.messages, signatures));
      assertEquals(wrong.length == 1 ? "malformed" : "mismatch", e.reason().toString());
      assertEquals(Optional.of(new MessageRange(1, 2)), e.range());
    }
    List<byte[]> one = List.of(batch.signature(0));
    assertThrows(IllegalArgumentException.class, () -> Bundle.pack(batch.messages, one));
    assertThrows(IllegalArgumentException.class, () -> Bundle.pack(batch.messagesAt(), one));
    assertThrows(IllegalArgumentException.class, () -> Bundle.pack(batch.messagesAt(), List.of()));
  }

  @Test
  void aCutHoldsNoSeedAndNoSaltOfAMessageLeftOut() throws Exception {
    ModelBatch batch = new ModelBatch(9);
    Bundle whole = Bundle.parse(batch.whole());
    for (int kept = 1; kept <= 9; kept++) {
      byte[] cut = whole.cut(batch.messages, IntStream.range(0, kept).toArray());
      assertEquals("valid", verdict(batch.messages.subList(0, kept), cut));
      assertFalse(holdsSaltsOf(cut, batch.seededSpan(0, 9)));
      for (int leaf = 0; leaf < 9; leaf++) {
        assertEquals(leaf < kept, holdsSaltsOf(cut, batch.listedSpan(leaf, 1)));
      }
    }
    assertTrue(holdsSaltsOf(batch.whole(), batch.seededSpan(0, 9)));
  }

  private static boolean holdsSaltsOf(byte[] bundle, byte[] span) {
    return new String(bundle, ISO_8859_1).contains(new String(span, 9, 16, ISO_8859_1));
  }

  @Test
  void cuttingNeedsEveryMessageAndAnIndex() throws Exception {
    ModelBatch batch = new ModelBatch(3);
    Bundle whole = Bundle.parse(batch.whole());
    assertThrows(RejectedException.class, () -> whole.cut(batch.messagesAt(0, 1), 0));
    assertThrows(RejectedException.class, () -> whole.cut(batch.messagesAt(0, 1, 1), 0));
    assertThrows(IllegalArgumentException.class, () -> whole.cut(batch.messages));
    for (int outside : new int[] {-1, 3}) {
      assertThrows(IndexOutOfBoundsException.class, () -> whole.cut(batch.messages, outside));
      List<byte[]> signatures = whole.signatures(batch.messages);
      assertThrows(IndexOutOfBoundsException.class, () -> signatures.get(outside));
    }
  }

  @Test
  void aParsedBundleDescribesItsPartsAndSharesNoArray() throws Exception {
    ModelBatch batch = new ModelBatch(8, 2);
    byte[] bytes =
        bundle(
            batch.partOf(batch.seededSpan(2, 3), batch.listedSpan(7, 1)),
            batch.partOf(batch.listedSpan(0, 1)));
    Bundle bundle = Bundle.parse(bytes);
    assertTrue(Bundle.isBundle(bytes));
    assertTrue(Bundle.isBundle(Arrays.copyOf(bytes, 4)));
    assertFalse(Bundle.isBundle(Arrays.copyOf(bytes, 3)));
    assertFalse(Bundle.isBundle(batch.signature(0)));
    Arrays.fill(bytes, (byte) 0);

    Bundle.Part part = bundle.parts().get(0);
    Arrays.fill(part.seal(), (byte) 0);
    assertEquals(5, bundle.size());
    assertEquals(
        List.of(new MessageRange(0, 4), new MessageRange(4, 5)),
        bundle.parts().stream().map(Bundle.Part::range).toList());
    assertEquals(List.of(new Bundle.Span(2, 3, true), new Bundle.Span(7, 1, false)), part.spans());
    assertArrayEquals(batch.head, part.head().bytes());
    assertArrayEquals(batch.seal, part.seal());
    assertArrayEquals(SignatureInfo.parse(batch.signature(0)).entryId(), part.entryId());
    assertArrayEquals(
        batch.signature(7), bundle.signatures(batch.messagesAt(2, 3, 4, 7, 0)).get(3));
  }

  @Test
  void aCutMayReorderAndRepeat() throws Exception {
    ModelBatch batch = new ModelBatch(40);
    List<Integer> order = new ArrayList<>(IntStream.range(0, 80).mapToObj(i -> i / 2).toList());
    Collections.shuffle(order, new Random(1));
    int[] leaves = order.stream().mapToInt(Integer::intValue).toArray();
    byte[] cut = Bundle.parse(batch.whole()).cut(batch.messages, leaves);
    assertExpands(batch, cut, leaves);
    assertEquals("valid", verdict(batch.messagesAt(leaves), cut));
  }
}
