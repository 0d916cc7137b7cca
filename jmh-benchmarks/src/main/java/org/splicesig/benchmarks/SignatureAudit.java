package org.splicesig.benchmarks;

import static org.splicesig.benchmarks.WrongResultException.require;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
  private final Map<Batch, Integer> counts = new HashMap<>();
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
      counts.merge(new Batch(root, size), run, Integer::sum);
    }
    run = 0;
  }

  /** Checks the signatures of all of one signer's callers, and returns the number of batches. */
  @CanIgnoreReturnValue
  static int check(List<SignatureAudit> callers, VerifyingKey key) {
    Map<Batch, Integer> counts = new HashMap<>();
    for (SignatureAudit audit : callers) {
      audit.kept.verify(key);
      audit.endRun();
      audit.counts.forEach((batch, count) -> counts.merge(batch, count, Integer::sum));
    }
    counts.forEach(
        (batch, count) -> require(batch.size == count, "a batch's signatures do not add up"));
    return counts.size();
  }
}
