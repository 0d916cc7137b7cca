package org.splicesig.benchmarks;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.splicesig.keys.SigningKey;

/** Costs with longer bodies, with bodies of mixed lengths, and with shuffled arrival. */
final class OtherLoads {
  private static final int BATCHES = 16;

  /** Our signing and ACCP's, then our verifying and ACCP's. */
  private static final int LOADS_A_CASE = 4;

  private OtherLoads() {}

  static ResultTable measure(Effort effort, TrafficShape usual) throws Exception {
    Map<String, TrafficShape> cases = new LinkedHashMap<>();
    cases.put("1,024 bytes", usual.withBodies(1024, 1024));
    cases.put("16 to 2,048 bytes", usual.withBodies(16, 2048));
    cases.put("100 bytes", usual);
    SigningKey key = SigningKey.generate();
    PerMessageSigner plain = PerMessageSigner.accpEd25519();
    List<SignedCorpus> corpora = new ArrayList<>();
    List<MeasuredLoad> loads = new ArrayList<>();
    try {
      for (TrafficShape traffic : cases.values()) {
        SignedCorpus corpus = SignedCorpus.full(traffic, effort.size(BATCHES));
        corpora.add(corpus);
        loads.add(SigningLoad.saturated(key, traffic, 1));
        loads.add(plain.signing(traffic));
        loads.add(VerifyingLoad.saturated(corpus));
        loads.add(plain.verifying(effort, traffic));
      }
      // This comes last, so that its rounds are next to those of the baseline for 100 bytes.
      SignedCorpus shuffled = corpora.get(corpora.size() - 1).shuffled();
      loads.add(VerifyingLoad.saturated(shuffled));
      List<RoundTimes> series = effort.plan(8, 0.2, 5).measure(loads.toArray(MeasuredLoad[]::new));

      ResultTable table =
          new ResultTable(
              "A lead is the CPU time of ACCP's Ed25519 on each message over ours. The verifier gets"
                  + " all of 16 full batches, and the bytes are those of their signatures"
                  + " or bundles. Shuffling is over all 16 batches. Mixed lengths are spread evenly"
                  + " in their logarithm, with a mean of about 420.");
      int at = 0;
      for (String name : cases.keySet()) {
        ResultTable.Cells row = table.row("bodies", name);
        add(row, Plot.SIGN, "signing", series.get(at), series.get(at + 1));
        add(row, Plot.VERIFY, "verifying", series.get(at + 2), series.get(at + 3));
        row.and(QueueRows.BYTES, corpora.get(at / LOADS_A_CASE).meanBytes());
        at += LOADS_A_CASE;
      }
      ResultTable.Cells row = table.row("bodies", "100 bytes, shuffled");
      add(row, Plot.VERIFY, "verifying", series.get(at), series.get(at - 1));
      row.and(QueueRows.BYTES, shuffled.meanBytes());
      return table;
    } finally {
      loads.forEach(MeasuredLoad::close);
    }
  }

  private static void add(
      ResultTable.Cells row, String cost, String work, RoundTimes ours, RoundTimes baseline) {
    Ratio ratio = Ratio.ofCpu(ours, baseline);
    row.and(cost, ratio.oursNanos())
        .and("lead in " + work, ratio.ratio())
        .and("quartiles, " + work, ratio.quartiles());
  }
}
