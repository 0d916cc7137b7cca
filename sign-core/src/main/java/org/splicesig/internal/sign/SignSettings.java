package org.splicesig.internal.sign;

import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.splicesig.SignMode;
import org.splicesig.internal.Format;
import org.splicesig.internal.Limit;
import org.splicesig.internal.Require;
import org.splicesig.internal.RunnerSettings;
import org.splicesig.internal.TableMemory;
import org.splicesig.keys.KeyId;
import org.splicesig.keys.TrustedKey;

/** A builder's settings. A zero batch size, rate or epoch length means the sealer's default. */
public final class SignSettings {
  public final RunnerSettings runner = new RunnerSettings();
  public SignMode mode = SignMode.SPLICED;
  public int maxBatch;
  public double sealsPerSecond;
  public int epochLength;
  public long lingerNanos;
  public int sealsInFlight = 4;
  public long sealTimeoutNanos = 10_000_000_000L;
  public Limit capacity = new Limit(131_072, 64 << 20);
  public Limit streams = new Limit(65_536, 16 << 20);

  public @Nullable TableMemory tables;
  public @Nullable Function<KeyId, Optional<TrustedKey>> terms;

  public static double checkRate(double rate) {
    if (Double.isNaN(rate) || rate < 1e-6) {
      throw new IllegalArgumentException("sealsPerSecond must be at least 0.000001, not " + rate);
    }
    return rate;
  }

  public static int checkEpochLength(int batches) {
    return Require.inRange("epochLength", batches, 1, Format.MAX_EPOCH);
  }

  /** Returns an immutable copy of the settings that are combined with each sealer's defaults. */
  ActiveSealer.Choices choices() {
    if (mode == SignMode.SIMPLE && maxBatch > 1) {
      throw new IllegalArgumentException("simple mode seals each message, so maxBatch must be 1");
    }
    return new ActiveSealer.Choices(
        mode, maxBatch, sealsPerSecond, epochLength, sealsInFlight, streams);
  }
}
