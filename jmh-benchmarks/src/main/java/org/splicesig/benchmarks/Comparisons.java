package org.splicesig.benchmarks;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.splicesig.keys.SigningKey;

/** Compares our costs with the bare cost of hashing, and with other ways to use Ed25519. */
final class Comparisons {
  private static final double LEAST_SHARE = 0.8;
  private static final int ED25519_BYTES = 64;

  private Comparisons() {}

  static ResultTable floor(Effort effort) throws Exception {
    TrafficShape traffic = TrafficShape.LISTS_OF_256;
    SignedCorpus corpus = SignedCorpus.recorded(effort, traffic, traffic.streams());
    try (SigningLoad signing = SigningLoad.saturated(SigningKey.generate(), traffic, 1);
        MeasuredLoad verifying = VerifyingLoad.saturated(corpus)) {
      List<RoundTimes> series =
          effort.plan(6, 0.25, 9).measure(signing, new HashOnlyBaseline(1), verifying);
      ResultTable table =
          new ResultTable(
              "The floor is a bare loop over the JDK's SHA-256 of a body, a leaf and a node. A share"
                  + " is its CPU time over ours.");
      share(table, "`bundle_sign`", Ratio.ofCpu(series.get(0), series.get(1)), signing.meanBatch());
      share(
          table, "`bundle_verify`", Ratio.ofCpu(series.get(2), series.get(1)), corpus.meanBatch());
      return table;
    }
  }

  private static void share(ResultTable table, String load, Ratio ratio, double meanBatch) {
    table
        .row("load", load)
        .and("share", ratio.ratio())
        .and("at least", LEAST_SHARE)
        .and("result", ratio.against(LEAST_SHARE))
        .and("quartiles", ratio.quartiles())
        .and("ours, CPU ns", ratio.oursNanos())
        .and("floor, CPU ns", ratio.baselineNanos())
        .and(QueueRows.BATCH, meanBatch);
  }

  /** Compares bundles with one plain signature on all of a list's bytes. */
  static ResultTable wholeList(Effort effort) throws Exception {
    ResultTable table =
        new ResultTable(
            "Costs are for each message. The bundles are those of a saturated signer, and the"
                + " verifier gets them all. The plain signature is ACCP's, on bodies that already lie"
                + " end to end, and cannot prove one message without the others.");
    PerMessageSigner plain = PerMessageSigner.accpEd25519();
    PerMessageSigner hashing = plain.hashingFirst();
    for (TrafficShape traffic : List.of(TrafficShape.LISTS_OF_16, TrafficShape.LISTS_OF_256)) {
      int list = traffic.list();
      TrafficShape joined =
          TrafficShape.ONE_STREAM.withBodies(
              list * TrafficShape.BODY_BYTES, list * TrafficShape.BODY_BYTES);
      SignedCorpus corpus = SignedCorpus.recorded(effort, traffic, traffic.streams());
      try (MeasuredLoad signing = SigningLoad.saturated(SigningKey.generate(), traffic, 1);
          MeasuredLoad verifying = VerifyingLoad.saturated(corpus)) {
        List<RoundTimes> series =
            effort
                .plan(3, 0.2, 3)
                .measure(
                    signing,
                    verifying,
                    plain.signing(joined),
                    plain.verifying(effort, joined),
                    hashing.signing(joined),
                    hashing.verifying(effort, joined));
        int at = 0;
        for (String proof : List.of("a bundle", "Ed25519 on the list", "Ed25519 on its SHA-256")) {
          // A baseline's load counts a whole list as one message.
          boolean ours = at == 0;
          int messages = ours ? 1 : list;
          table
              .row("list", list)
              .and("proof", proof)
              .and(Plot.SIGN, series.get(at++).medianCpu() / messages)
              .and(Plot.VERIFY, series.get(at++).medianCpu() / messages)
              .and(QueueRows.BYTES, ours ? corpus.meanBytes() : (double) ED25519_BYTES / list);
        }
      }
    }
    return table;
  }

  static ResultTable peers(Effort effort) throws Exception {
    Map<String, PerMessageSigner> peers = new LinkedHashMap<>();
    peers.put("ACCP", PerMessageSigner.accpEd25519());
    peers.put("BouncyCastle", OtherLibraries.bouncyCastle());
    peers.put("Tink, pure Java", OtherLibraries.tink());
    try (MeasuredLoad signing =
            SigningLoad.saturated(SigningKey.generate(), TrafficShape.ONE_STREAM, 1);
        MeasuredLoad verifying = VerifyingLoad.saturated(SignedCorpus.dense(effort))) {
      List<MeasuredLoad> loads = new ArrayList<>(List.of(signing, verifying));
      for (PerMessageSigner peer : peers.values()) {
        loads.add(peer.signing(TrafficShape.ONE_STREAM));
        loads.add(peer.verifying(effort, TrafficShape.ONE_STREAM));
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
