package org.splicesig;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.Signing.KEY;
import static org.splicesig.Signing.drain;
import static org.splicesig.Signing.failure;
import static org.splicesig.Signing.history;
import static org.splicesig.Signing.info;
import static org.splicesig.Signing.message;
import static org.splicesig.Signing.verify;

import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.splicesig.Signing.Remote;
import org.splicesig.tree.TreeHasher;

class SplicingTest {
  private final Remote remote = new Remote();

  private static CompletableFuture<byte[]> batch(SignQueue queue, String stream) {
    CompletableFuture<byte[]> signed = queue.sign(message(0), stream);
    drain(queue);
    return signed;
  }

  private CompletableFuture<byte[]> sealed(SignQueue queue, String stream) {
    CompletableFuture<byte[]> signed = batch(queue, stream);
    remote.succeed(remote.asked.size() - 1);
    drain(queue);
    return signed;
  }

  @Test
  void aStreamSplicesOnceToEachEarlierBatchButNotToThePreviousEntry() throws Exception {
    SignQueue queue = SignQueue.builder(KEY).stepped().build();
    CompletableFuture<byte[]> first = batch(queue, "a");
    CompletableFuture<byte[]> second = batch(queue, "a");
    assertEquals(List.of(), info(second).splicedIndexes());
    assertArrayEquals(info(first).entryId(), history(second).previousEntryId());
    assertEquals(List.of(), info(batch(queue, "b")).splicedIndexes());

    CompletableFuture<byte[]> one = queue.sign(message(1), "a");
    CompletableFuture<byte[]> none = queue.sign(message(2));
    CompletableFuture<byte[]> two = batch(queue, "a");
    assertEquals(List.of(1), info(one).splicedIndexes());
    assertEquals(List.of(1), info(two).splicedIndexes());
    assertEquals(List.of(), info(none).splicedIndexes());
    assertEquals(List.of(2), info(batch(queue, "b")).splicedIndexes());

    byte[] stored = info(one).withoutSplices();
    assertEquals(List.of(), SignatureInfo.parse(stored).splicedIndexes());
    assertEquals(verify(KEY, message(1), one.join()), verify(KEY, message(1), stored));
  }

  @Test
  void aFailedBatchIsNoTargetAndHandsItsTargetsBack() throws Exception {
    SignQueue queue = SignQueue.builder(remote).stepped().build();
    assertEquals(0, history(sealed(queue, "a")).index());
    CompletableFuture<byte[]> failed = batch(queue, "a");
    remote.fail(1);
    drain(queue);
    assertEquals(SignException.Reason.SEAL_FAILED, failure(failed));
    CompletableFuture<byte[]> after = sealed(queue, "a");
    assertEquals(List.of(0), info(after).splicedIndexes());

    byte[] head = Arrays.copyOfRange(remote.asked.get(1), 13, 13 + 149);
    byte[] entry = Arrays.copyOf(MessageDigest.getInstance("SHA-256").digest(head), 64);
    assertArrayEquals(new TreeHasher().leaf(entry), history(after).previousEntryId());
    assertNull(remote.appendedSeals.get(1));
    assertArrayEquals(info(after).seal(), remote.appendedSeals.get(2));
  }

  @Test
  void theOldestSixteenAreSplicedAndTheRestStayDue() throws Exception {
    SignQueue queue = SignQueue.builder(remote).stepped().sealsInFlight(16).build();
    List<CompletableFuture<byte[]>> signed = new ArrayList<>();
    for (int i = 0; i < 16; i++) {
      signed.add(batch(queue, "a"));
    }
    IntStream.range(0, 15).forEach(remote::succeed);
    for (int i = 16; i < 31; i++) {
      signed.add(batch(queue, "a"));
    }
    // Entry 16 took 0 to 14. With it gone, 0 to 15 and 17 to 30 are all due.
    IntStream.range(15, 31).filter(i -> i != 16).forEach(remote::succeed);
    remote.fail(16);
    drain(queue);
    assertEquals(SignException.Reason.SEAL_FAILED, failure(signed.get(16)));
    CompletableFuture<byte[]> longest = sealed(queue, "a");
    assertEquals(IntStream.range(0, 16).boxed().toList(), info(longest).splicedIndexes());
    assertEquals("a", verify(KEY, message(0), longest.join()).signer());
    assertEquals(
        IntStream.range(17, 30).boxed().toList(), info(sealed(queue, "a")).splicedIndexes());
  }

  @Test
  void aNewEpochWaitsForTheLastEntryOfTheOldAndNamesIt() throws Exception {
    SignQueue queue = SignQueue.builder(remote).stepped().epochLength(2).build();
    CompletableFuture<byte[]> first = sealed(queue, "a");
    CompletableFuture<byte[]> last = batch(queue, "a");
    CompletableFuture<byte[]> next = batch(queue, "a");
    assertEquals(2, remote.asked.size());
    remote.succeed(1);
    drain(queue);
    remote.succeed(2);
    drain(queue);
    assertEquals(0, history(next).index());
    assertArrayEquals(TreeHasher.emptyRoot(), history(next).root());
    assertArrayEquals(info(last).entryId(), history(next).previousEntryId());
    assertFalse(Arrays.equals(history(first).treeId(), history(next).treeId()));
  }

  @Test
  void theLeastRecentStreamIsForgotten() throws Exception {
    SignQueue queue = SignQueue.builder(KEY).stepped().streams(2, 1 << 20).build();
    for (String stream : List.of("a", "b", "a", "c")) {
      assertTrue(batch(queue, stream).isDone());
    }
    assertEquals(List.of(2), info(batch(queue, "a")).splicedIndexes());
    assertEquals(List.of(), info(batch(queue, "b")).splicedIndexes());
  }
}
