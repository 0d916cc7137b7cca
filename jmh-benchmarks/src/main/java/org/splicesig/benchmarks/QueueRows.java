package org.splicesig.benchmarks;

import java.util.List;
import org.splicesig.keys.Algorithm;
import org.splicesig.keys.SigningKey;

/** The scorecard rows that measure the queues and the standalone verifier at full load. */
final class QueueRows {
  private QueueRows() {}

  static Ratio sign(Effort effort) throws Exception {
    return sign(effort, Algorithm.ED25519, PerMessageSigner.accpEd25519());
  }

  static Ratio signRsa(Effort effort) throws Exception {
    return sign(effort, Algorithm.RSA_2048, PerMessageSigner.accpRsa2048());
  }

  private static Ratio sign(Effort effort, Algorithm algorithm, PerMessageSigner plain)
      throws Exception {
    try (SigningLoad ours = SigningLoad.saturated(SigningKey.generate(algorithm), 1)) {
      return perCpu(effort, ours, plain.signing())
          .with("messages a batch", ours.meanBatch())
          .with("bytes a signature", ours.meanBytes());
    }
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
      return perCpu(effort, ours, PerMessageSigner.accpEd25519().verifying(effort))
          .with("messages a check", ours.messagesPerCheck())
          .with("bytes a signature", corpus.meanBytes());
    }
  }

  static Ratio verifyAlone(Effort effort) throws Exception {
    MeasuredLoad ours = new StandaloneVerifyLoad(SignedCorpus.dense(effort));
    return perCpu(effort, ours, PerMessageSigner.accpEd25519().verifying(effort));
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
    try (MeasuredLoad oneCaller = SigningLoad.saturated(key, 1);
        MeasuredLoad stepped = SigningLoad.stepped(key);
        MeasuredLoad twoCallers = SigningLoad.saturated(key, 2)) {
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
