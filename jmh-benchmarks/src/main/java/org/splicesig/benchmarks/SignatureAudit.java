package org.splicesig.benchmarks;

import static org.splicesig.benchmarks.WrongResultException.require;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.splicesig.keys.VerifyingKey;

/**
 * Checks one caller's signatures or bundles without keeping them all, which would add
 * garbage-collection time. It counts their messages by batch root, compares each count with the
 * batch size in the head, and keeps a sample to verify in full.
 */
final class SignatureAudit implements OutstandingFutures.Sink<byte[]> {
  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  // Byte offsets in a head; see docs/format.md.
  private static final int SIZE_AT = 25;
  private static final int ROOT_AT = 29;

  /** The offset of a bundle's first head. Each list here fits in one part. */
  private static final int BUNDLE_HEAD_AT = 9;

  private record Batch(long root, int size) {}

  private final TrafficShape traffic;
  private final RetainedSignatures kept;

  /**
   * The root, the batch size and the length of each run of one batch's messages. An object for each
   * would lengthen the collector's pauses when batches are small.
   */
  private final LongStream.Builder runs = LongStream.builder();

  private long root;
  private int size;
  private int run;
  long messages;
  long bytes;

  SignatureAudit(TrafficShape traffic) {
    this(new RetainedSignatures(traffic));
  }

  SignatureAudit(RetainedSignatures kept) {
    traffic = kept.traffic;
    this.kept = kept;
  }

  @Override
  public void accept(long number, byte[] signature) {
    int head = traffic.bundled() ? BUNDLE_HEAD_AT : signature[1] < 0 ? 3 : 2;
    long itsRoot = (long) LONG.get(signature, head + ROOT_AT);
    int itsSize = (int) INT.get(signature, head + SIZE_AT);
    if (itsRoot != root || itsSize != size) {
      endRun();
      root = itsRoot;
      size = itsSize;
    }
    run += traffic.list();
    messages += traffic.list();
    bytes += signature.length;
    if (kept.isDue()) {
      kept.add(number, signature);
    }
  }

  private void endRun() {
    if (run > 0) {
      runs.add(root).add(size).add(run);
    }
    run = 0;
  }

  /** Checks the signatures of all of one signer's callers, and returns the number of batches. */
  @CanIgnoreReturnValue
  static int check(List<SignatureAudit> callers, VerifyingKey key) {
    // G1 puts a large hash table in the old generation, where it would keep its entries alive, and
    // have them copied in each of the next 15 collections.
    Map<Batch, Integer> counts =
        new TreeMap<>(Comparator.comparingLong(Batch::root).thenComparingInt(Batch::size));
    for (SignatureAudit audit : callers) {
      audit.kept.verify(key);
      audit.endRun();
      long[] runs = audit.runs.build().toArray();
      for (int i = 0; i < runs.length; i += 3) {
        counts.merge(new Batch(runs[i], (int) runs[i + 1]), (int) runs[i + 2], Integer::sum);
      }
    }
    counts.forEach(
        (batch, count) -> require(batch.size == count, "a batch's signatures do not add up"));
    return counts.size();
  }
}
