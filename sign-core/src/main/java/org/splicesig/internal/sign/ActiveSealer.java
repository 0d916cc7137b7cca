package org.splicesig.internal.sign;

import java.util.Objects;
import org.splicesig.SignMode;
import org.splicesig.internal.Limit;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.VerifyingKey;

/** A sealer with its effective settings. Each key rotation creates a new one. */
final class ActiveSealer {
  /** The builder's settings. Zero means that the default depends on the sealer. */
  record Choices(
      SignMode mode,
      int maxBatch,
      double sealsPerSecond,
      int epochLength,
      int sealsInFlight,
      Limit streams) {}

  /** Large enough that a local seal is a small part of a batch's cost; see docs/performance.md. */
  private static final int LOCAL_BATCH = 8_192;

  /** For remote or rate-limited sealers, whose throughput is the seal rate times the batch size. */
  private static final int REMOTE_BATCH = 65_536;

  final Sealer sealer;
  final VerifyingKey key;
  final boolean local;
  final boolean spliced;
  final int maxBatch;
  final long nanosBetweenSeals;
  final int sealsInFlight;
  final int epochLength;
  final Limit streams;

  ActiveSealer(Sealer sealer, Choices choices) {
    this.sealer = sealer;
    key = Objects.requireNonNull(sealer.publicKey(), "the sealer's public key");
    local = sealer instanceof SigningKey;
    spliced = choices.mode == SignMode.SPLICED;
    sealsInFlight = choices.sealsInFlight;
    streams = choices.streams;
    double rate = choices.sealsPerSecond > 0 ? choices.sealsPerSecond : sealer.sealsPerSecond();
    nanosBetweenSeals = (long) Math.ceil(1e9 / SignSettings.checkRate(rate));
    epochLength =
        SignSettings.checkEpochLength(
            choices.epochLength > 0 ? choices.epochLength : sealer.epochLength());
    if (choices.mode == SignMode.SIMPLE) {
      maxBatch = 1;
    } else if (choices.maxBatch > 0) {
      maxBatch = choices.maxBatch;
    } else {
      maxBatch = local && nanosBetweenSeals == 0 ? LOCAL_BATCH : REMOTE_BATCH;
    }
  }

  HeadIssuer firstIssuer() {
    return spliced ? new Epoch(this, new byte[32]) : new PlainHeadIssuer(this);
  }
}
