package org.splicesig.benchmarks;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.splicesig.keys.SigningKey;

/** Compares our costs with the bare cost of hashing, and with other libraries' Ed25519. */
final class Comparisons {
  private Comparisons() {}

  static Table floor(Effort effort) throws Exception {
    try (Load signing = Signing.saturated(SigningKey.generate(), 1);
        Load verifying = Verifying.saturated(Corpus.dense(effort))) {
      List<Series> series = effort.plan(4, 0.25, 5).measure(signing, new HashFloor(), verifying);
      Table table =
          new Table(
              "The floor is the JDK's SHA-256 of a body, a leaf and a node. A share is its CPU time"
                  + " over ours, with the loads of `sign` and `verify_dense`.");
      share(table, "signing", Ratio.ofCpu(series.get(0), series.get(1)));
      share(table, "verifying", Ratio.ofCpu(series.get(2), series.get(1)));
      return table;
    }
  }

  private static void share(Table table, String work, Ratio ratio) {
    table
        .row("work", work)
        .and("ours, CPU ns", ratio.oursNanos())
        .and("floor, CPU ns", ratio.baselineNanos())
        .and("share, %", 100 * ratio.ratio());
  }

  static Table peers(Effort effort) throws Exception {
    Map<String, Plain> peers = new LinkedHashMap<>();
    peers.put("ACCP", Plain.accpEd25519());
    peers.put("BouncyCastle", Peers.bouncyCastle());
    peers.put("Tink, pure Java", Peers.tink());
    try (Load signing = Signing.saturated(SigningKey.generate(), 1);
        Load verifying = Verifying.saturated(Corpus.dense(effort))) {
      List<Load> loads = new ArrayList<>(List.of(signing, verifying));
      for (Plain peer : peers.values()) {
        loads.add(peer.signing());
        loads.add(peer.verifying(effort));
      }
      List<Series> series = effort.plan(5, 0.2, 3).measure(loads.toArray(Load[]::new));
      Table table =
          new Table(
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
