package org.splicesig.benchmarks;

import java.util.List;
import org.splicesig.keys.Algorithm;
import org.splicesig.keys.SigningKey;

/** The scorecard rows that measure the queues and the standalone verifier at full load. */
final class QueueRows {
  static final String BYTES = "bytes a message";
  static final String BATCH = "messages a batch";

  private QueueRows() {}

  static Ratio sign(Effort effort, TrafficShape traffic) throws Exception {
    return sign(effort, traffic, Algorithm.ED25519, PerMessageSigner.accpEd25519());
  }

  static Ratio signRsa(Effort effort) throws Exception {
    return sign(
        effort, TrafficShape.ONE_STREAM, Algorithm.RSA_2048, PerMessageSigner.accpRsa2048());
  }

  private static Ratio sign(
      Effort effort, TrafficShape traffic, Algorithm algorithm, PerMessageSigner plain)
      throws Exception {
    try (SigningLoad ours = SigningLoad.saturated(SigningKey.generate(algorithm), traffic, 1)) {
      return perCpu(effort, ours, plain.signing(traffic))
          .with(BATCH, ours.meanBatch())
          .with(BYTES, ours.meanBytes());
    }
  }

  /** Verifies this many of the streams that {@link #sign} signs. */
  static Ratio verifyStreams(Effort effort, TrafficShape traffic, int streams) throws Exception {
    return verify(
        effort, SignedCorpus.recorded(effort, traffic, streams), VerifyingLoad.Style.EAGER);
  }

  static Ratio verifyDense(Effort effort) throws Exception {
    return verify(effort, SignedCorpus.dense(effort), VerifyingLoad.Style.EAGER);
  }

  static Ratio verifySparse(Effort effort) throws Exception {
    SignedCorpus corpus = SignedCorpus.sparse(effort.size(SignedCorpus.SPARSE_MESSAGES));
    return verify(effort, corpus, VerifyingLoad.Style.DEFERRED);
  }

  private static Ratio verify(Effort effort, SignedCorpus corpus, VerifyingLoad.Style style)
      throws Exception {
    try (VerifyingLoad ours = new VerifyingLoad(corpus, style, 1)) {
      return perCpu(effort, ours, PerMessageSigner.accpEd25519().verifying(effort, corpus.traffic))
          .with(BATCH, corpus.meanBatch())
          .with("messages a check", ours.messagesPerCheck())
          .with(BYTES, corpus.meanBytes());
    }
  }

  static Ratio verifyAlone(Effort effort) throws Exception {
    SignedCorpus corpus = SignedCorpus.dense(effort);
    MeasuredLoad ours = new StandaloneVerifyLoad(corpus);
    return perCpu(effort, ours, PerMessageSigner.accpEd25519().verifying(effort, corpus.traffic));
  }

  private static Ratio perCpu(Effort effort, MeasuredLoad ours, MeasuredLoad baseline)
      throws Exception {
    List<RoundTimes> series = effort.plan(14, 0.3, 13).measure(ours, baseline);
    return Ratio.ofCpu(series.get(0), series.get(1));
  }

  /**
   * Returns the lower of signing's and verifying's speed-ups. The signing queue has its own thread,
   * so signing takes the better of one caller and two.
   */
  static Ratio twoCores(Effort effort) throws Exception {
    InterleavedRounds rounds = effort.plan(5, 0.2, 11);
    SigningKey key = SigningKey.generate();
    Ratio one;
    Ratio two;
    try (MeasuredLoad oneCaller = SigningLoad.saturated(key, TrafficShape.ONE_STREAM, 1);
        MeasuredLoad stepped = SigningLoad.stepped(key);
        MeasuredLoad twoCallers = SigningLoad.saturated(key, TrafficShape.ONE_STREAM, 2)) {
      List<RoundTimes> series = rounds.measure(oneCaller, stepped, twoCallers);
      one = Ratio.ofWall(series.get(0), series.get(1));
      two = Ratio.ofWall(series.get(2), series.get(1));
    }
    Ratio signing = one.ratio() >= two.ratio() ? one : two;
    SignedCorpus corpus = SignedCorpus.dense(effort);
    try (MeasuredLoad twoCallers = new VerifyingLoad(corpus, VerifyingLoad.Style.EAGER, 2);
        MeasuredLoad stepped = new VerifyingLoad(corpus, VerifyingLoad.Style.STEPPED, 1)) {
      List<RoundTimes> series = rounds.measure(twoCallers, stepped);
      Ratio verifying = Ratio.ofWall(series.get(0), series.get(1));
      return (signing.ratio() <= verifying.ratio() ? signing : verifying)
          .with("signing with one caller", one.ratio())
          .with("signing with two", two.ratio())
          .with("verifying with two", verifying.ratio());
    }
  }
}
