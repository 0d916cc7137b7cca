package org.splicesig.cosign.sim;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import org.splicesig.cosign.bls.BlsSignature;
import org.splicesig.cosign.round.Contribution;

/** Measures what a member's work costs on this machine, in real time. */
final class MemberCostMeter {
  /** Enough keys that the time to add half of them is measurable beside a pairing. */
  private static final int KEYS = 1024;

  /** About a head, and the entry before it with a small group's seal. */
  private static final int RECORD_BYTES = 512;

  private static final int MOST_SAMPLES = 1000;

  private interface Work {
    void run() throws IOException;
  }

  private MemberCostMeter() {}

  /** Spends about {@code each} on each of the five costs, and writes a file in the directory. */
  static MemberCosts measure(Path directory, Duration each) throws IOException {
    BlsSignatures bls = BlsSignatures.generate(KEYS);
    Contribution<BlsSignature> one = Contribution.of(0, bls.sign(0));
    Contribution<BlsSignature> half = one;
    for (int member = 1; member < KEYS / 2; member++) {
      half = half.plus(Contribution.of(member, bls.sign(member)), bls);
    }
    BlsSignature sum = half.signature();
    Duration check = median(each, checkOf(bls, one));
    Duration keys = median(each, checkOf(bls, half)).minus(check);
    return new MemberCosts(
        check,
        median(each, () -> bls.sign(0).bytes()),
        median(each, () -> bls.add(sum, one.signature())),
        keys.isNegative() ? Duration.ZERO : keys.dividedBy(KEYS / 2 - 1),
        journal(directory, each));
  }

  private static Work checkOf(BlsSignatures bls, Contribution<BlsSignature> part) {
    byte[] received = part.signature().bytes();
    BitSet signers = part.signers();
    return () -> {
      if (!bls.verify(signers, Objects.requireNonNull(BlsSignature.parse(received)))) {
        throw new AssertionError("a valid signature was refused");
      }
    };
  }

  private static Duration journal(Path directory, Duration each) throws IOException {
    Path file = Files.createTempFile(directory, "splicesig-cost", ".tmp");
    file.toFile().deleteOnExit(); // For SIGTERM, which skips the finally block.
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.APPEND)) {
      return median(
          each,
          () -> {
            channel.write(ByteBuffer.allocate(RECORD_BYTES));
            channel.force(false);
          });
    } finally {
      Files.delete(file);
    }
  }

  private static Duration median(Duration budget, Work work) throws IOException {
    long[] samples = new long[MOST_SAMPLES];
    int count = 0;
    long end = System.nanoTime() + budget.toNanos();
    do {
      long start = System.nanoTime();
      work.run();
      samples[count++] = System.nanoTime() - start;
    } while (count < MOST_SAMPLES && System.nanoTime() - end < 0);
    Arrays.sort(samples, 0, count);
    return Duration.ofNanos(samples[count / 2]);
  }
}
