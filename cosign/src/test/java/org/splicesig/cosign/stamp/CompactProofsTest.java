package org.splicesig.cosign.stamp;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.splicesig.RejectedException;
import org.splicesig.internal.Salts;
import org.splicesig.proto.v1.TimestampResponse;
import org.splicesig.tree.TreeHasher;

class CompactProofsTest {
  @Test
  void everyRunOfEverySmallTreeGivesTheProofsThatWereLeftOut() throws RejectedException {
    Random random = new Random(1);
    for (int size = 1; size <= 21; size++) {
      byte[] all = new byte[32 * size];
      random.nextBytes(all);
      TimestampTree tree = new TimestampTree(all, new Salts(), new TreeHasher());
      TimestampResponse full = tree.receipts(0, size, false, new byte[0]);
      List<byte[]> digests =
          IntStream.range(0, size)
              .mapToObj(i -> Arrays.copyOfRange(all, 32 * i, 32 * i + 32))
              .toList();
      for (int from = 0; from < size; from++) {
        for (int to = from + 1; to <= size; to++) {
          CompactProofs span =
              new CompactProofs(
                  tree.receipts(from, to - from, true, new byte[0]), digests.subList(from, to));
          assertEquals(tree.root().message(), span.root().message());
          for (int i = from; i < to; i++) {
            assertArrayEquals(full.getProofs(i).toByteArray(), span.proof(i - from));
          }
        }
      }
    }
  }
}
