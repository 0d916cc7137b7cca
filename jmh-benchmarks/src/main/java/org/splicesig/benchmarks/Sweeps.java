package org.splicesig.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.splicesig.SignMode;
import org.splicesig.SignQueue;
import org.splicesig.keys.Algorithm;
import org.splicesig.keys.SigningKey;

/** Costs at saturation as one setting varies. */
final class Sweeps {
  private Sweeps() {}

  static ResultTable algorithms(Effort effort) throws Exception {
    ResultTable table =
        new ResultTable(
            "One short round each, so good to about a quarter. Batches hold 8,192, or one in simple"
                + " mode. A verifier lasts for 4 batches, or 128 messages in simple mode.");
    for (Algorithm algorithm : Algorithm.values()) {
      SigningKey key = SigningKey.generate(algorithm);
      List<Setting> settings = new ArrayList<>();
      for (SignMode mode : SignMode.values()) {
        settings.add(
            mode == SignMode.SIMPLE
                ? new Setting(key, mode, 1, 16, effort.size(128))
                : new Setting(
                    key, mode, SigningLoad.BATCH, OutstandingFutures.SATURATING, effort.size(4)));
      }
      // The first key gets a longer warm-up, which also compiles the code that all keys share.
      InterleavedRounds rounds = effort.plan(table.rows().isEmpty() ? 4 : 0.5, 0.2, 1);
      measure(
          rounds,
          settings,
          setting ->
              table
                  .row("algorithm", algorithm.toString())
                  .and("provider", algorithm.provider())
                  .and("mode", setting.mode.name().toLowerCase(Locale.ROOT)));
    }
    return table;
  }

  static ResultTable batchSizes(Effort effort) throws Exception {
    SigningKey key = SigningKey.generate();
    List<Setting> settings = new ArrayList<>();
    for (int batch = 1; batch <= 16_384; batch *= 4) {
      int window = Math.max(4 * batch, Math.min(OutstandingFutures.SATURATING, 256 * batch));
      int batches = effort.size(Math.min(1024, 65_536 / batch));
      settings.add(new Setting(key, SignMode.SPLICED, batch, window, batches));
    }
    ResultTable table =
        new ResultTable(
            "Spliced Ed25519 with `maxBatch` set. The receiver sees whole, full batches.");
    measure(effort.plan(4, 0.15, 3), settings, setting -> table.row(Plot.BATCH, setting.batch));
    return table;
  }

  /** A queue's settings, the most outstanding messages, and the batches in a verifying pass. */
  private record Setting(SigningKey key, SignMode mode, int batch, int window, int batches) {}

  private static void measure(
      InterleavedRounds rounds, List<Setting> settings, Function<Setting, ResultTable.Cells> row)
      throws Exception {
    List<MeasuredLoad> loads = new ArrayList<>();
    List<SignedCorpus> corpora = new ArrayList<>();
    try {
      for (Setting s : settings) {
        SignQueue queue = SignQueue.builder(s.key).mode(s.mode).maxBatch(s.batch).build();
        loads.add(SigningLoad.with(queue, s.key.publicKey(), TrafficShape.ONE_STREAM, s.window));
        SignedCorpus corpus =
            SignedCorpus.whole(List.of(s.key), s.mode, TrafficShape.ONE_STREAM, s.batch, s.batches);
        corpora.add(corpus);
        loads.add(VerifyingLoad.saturated(corpus));
      }
      List<RoundTimes> series = rounds.measure(loads.toArray(MeasuredLoad[]::new));
      for (int i = 0; i < settings.size(); i++) {
        row.apply(settings.get(i))
            .and(Plot.SIGN, series.get(2 * i).medianCpu())
            .and(Plot.VERIFY, series.get(2 * i + 1).medianCpu())
            .and(Plot.BYTES, Math.round(corpora.get(i).meanBytes()));
      }
    } finally {
      loads.forEach(MeasuredLoad::close);
    }
  }
}
