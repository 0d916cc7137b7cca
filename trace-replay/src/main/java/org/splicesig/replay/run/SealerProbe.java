package org.splicesig.replay.run;

import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.splicesig.Message;
import org.splicesig.SignQueue;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.VerifyingKey;

/**
 * Measures a sealer that is not a local key, from 4 to 30 real seals. They are made through a
 * queue, one at a time, because a group refuses anything but the next head of a real history.
 */
public final class SealerProbe {
  private static final int MIN_SEALS = 4;
  private static final int MAX_SEALS = 30;
  private static final long ENOUGH_NANOS = 5_000_000_000L;

  @SuppressWarnings("ArrayRecordComponent") // None is compared.
  private record Sealed(byte[] data, byte[] seal, long nanos) {}

  private final VerifyingKey key;
  private final List<Sealed> seals = new CopyOnWriteArrayList<>();

  /** Makes the seals, or throws {@link ReplayFailure}. */
  public SealerProbe(Sealer sealer) {
    key = sealer.publicKey();
    long start = System.nanoTime();
    try (SignQueue queue = SignQueue.create(new Timed(sealer))) {
      while (seals.size() < (System.nanoTime() - start < ENOUGH_NANOS ? MAX_SEALS : MIN_SEALS)) {
        queue.sign(Message.of("").withContext("splicesig replay rehearsal")).join();
      }
    } catch (CompletionException e) {
      throw ReplayFailure.because("signing failed", e.getCause());
    }
  }

  public int seals() {
    return seals.size();
  }

  /** Returns the median time of the later half of the seals, after connecting and JIT warm-up. */
  public long latencyNanos() {
    long[] later = seals.stream().skip(seals() / 2).mapToLong(Sealed::nanos).sorted().toArray();
    return Math.max(1, later[later.length / 2]);
  }

  public int sealBytes() {
    return last().seal.length;
  }

  /** Times the check of a real seal. */
  public double checkNanos() {
    return Calibration.check(key, last().data, last().seal);
  }

  /** Returns stand-in keys that seal at once. Each check also checks a real seal, for its cost. */
  public IntFunction<Sealer> standIns() {
    Sealed real = last();
    return server ->
        new StandInKey(server, real.seal.length, () -> key.verifySeal(real.data, real.seal));
  }

  private Sealed last() {
    return seals.get(seals.size() - 1);
  }

  private final class Timed implements Sealer {
    private final Sealer sealer;

    Timed(Sealer sealer) {
      this.sealer = sealer;
    }

    @Override
    public VerifyingKey publicKey() {
      return key;
    }

    @Override
    public CompletionStage<byte[]> seal(byte[] data) {
      long start = System.nanoTime();
      return sealer
          .seal(data)
          .thenApply(
              seal -> {
                seals.add(new Sealed(data, seal, System.nanoTime() - start));
                return seal;
              });
    }

    @Override
    public double sealsPerSecond() {
      return sealer.sealsPerSecond();
    }

    @Override
    public int epochLength() {
      return sealer.epochLength();
    }

    @Override
    public void appended(byte[] head, byte @Nullable [] seal) {
      sealer.appended(head, seal);
    }
  }
}
