package org.splicesig.benchmarks;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.splicesig.keys.SigningKey;

/** Compares our costs with the bare cost of hashing, and with other libraries' Ed25519. */
final class Comparisons {
  private Comparisons() {}

  static ResultTable floor(Effort effort) throws Exception {
    try (MeasuredLoad signing = SigningLoad.saturated(SigningKey.generate(), 1);
        MeasuredLoad verifying = VerifyingLoad.saturated(SignedCorpus.dense(effort))) {
      List<RoundTimes> series =
          effort.plan(4, 0.25, 5).measure(signing, new HashOnlyBaseline(), verifying);
      ResultTable table =
          new ResultTable(
              "The floor is the JDK's SHA-256 of a body, a leaf and a node. A share is its CPU time"
                  + " over ours, with the loads of `sign` and `verify_dense`.");
      share(table, "signing", Ratio.ofCpu(series.get(0), series.get(1)));
      share(table, "verifying", Ratio.ofCpu(series.get(2), series.get(1)));
      return table;
    }
  }

  private static void share(ResultTable table, String work, Ratio ratio) {
    table
        .row("work", work)
        .and("ours, CPU ns", ratio.oursNanos())
        .and("floor, CPU ns", ratio.baselineNanos())
        .and("share, %", 100 * ratio.ratio());
  }

  static ResultTable peers(Effort effort) throws Exception {
    Map<String, PerMessageSigner> peers = new LinkedHashMap<>();
    peers.put("ACCP", PerMessageSigner.accpEd25519());
    peers.put("BouncyCastle", OtherLibraries.bouncyCastle());
    peers.put("Tink, pure Java", OtherLibraries.tink());
    try (MeasuredLoad signing = SigningLoad.saturated(SigningKey.generate(), 1);
        MeasuredLoad verifying = VerifyingLoad.saturated(SignedCorpus.dense(effort))) {
      List<MeasuredLoad> loads = new ArrayList<>(List.of(signing, verifying));
      for (PerMessageSigner peer : peers.values()) {
        loads.add(peer.signing());
        loads.add(peer.verifying(effort));
      }
      List<RoundTimes> series = effort.plan(5, 0.2, 3).measure(loads.toArray(MeasuredLoad[]::new));
      ResultTable table =
          new ResultTable(
              "A lead is their CPU time over ours, with the loads of `sign` and `verify_dense`."
                  + " Tink is native only with Conscrypt, which is not installed.");
      int at = 2;
      for (String name : peers.keySet()) {
        Ratio sign = Ratio.ofCpu(series.get(0), series.get(at++));
        Ratio verify = Ratio.ofCpu(series.get(1), series.get(at++));
        table
            .row("library", name)
            .and(Plot.SIGN, sign.baselineNanos())
            .and("our lead in signing", sign.ratio())
            .and(Plot.VERIFY, verify.baselineNanos())
            .and("our lead in verifying", verify.ratio());
      }
      return table;
    }
  }
}
