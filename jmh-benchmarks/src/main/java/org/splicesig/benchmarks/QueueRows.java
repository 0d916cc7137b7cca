package org.splicesig.benchmarks;

import java.util.List;
import org.splicesig.keys.Algorithm;
import org.splicesig.keys.SigningKey;

/** The scorecard rows that measure the queues and the standalone verifier at full load. */
final class QueueRows {
  private QueueRows() {}

  static Ratio sign(Effort effort) throws Exception {
    return sign(effort, Algorithm.ED25519, Plain.accpEd25519());
  }

  static Ratio signRsa(Effort effort) throws Exception {
    return sign(effort, Algorithm.RSA_2048, Plain.accpRsa2048());
  }

  private static Ratio sign(Effort effort, Algorithm algorithm, Plain plain) throws Exception {
    try (Signing ours = Signing.saturated(SigningKey.generate(algorithm), 1)) {
      return perCpu(effort, ours, plain.signing())
          .with("messages a batch", ours.meanBatch())
          .with("bytes a signature", ours.meanBytes());
    }
  }

  static Ratio verifyDense(Effort effort) throws Exception {
    return verify(effort, Corpus.dense(effort), Verifying.Style.EAGER);
  }

  static Ratio verifySparse(Effort effort) throws Exception {
    Corpus corpus = Corpus.sparse(effort.size(Corpus.SPARSE_MESSAGES));
    return verify(effort, corpus, Verifying.Style.DEFERRED);
  }

  private static Ratio verify(Effort effort, Corpus corpus, Verifying.Style style)
      throws Exception {
    try (Verifying ours = new Verifying(corpus, style, 1)) {
      return perCpu(effort, ours, Plain.accpEd25519().verifying(effort))
          .with("messages a check", ours.messagesPerCheck())
          .with("bytes a signature", corpus.meanBytes());
    }
  }

  static Ratio verifyAlone(Effort effort) throws Exception {
    Load ours = new VerifyingAlone(Corpus.dense(effort));
    return perCpu(effort, ours, Plain.accpEd25519().verifying(effort));
  }

  private static Ratio perCpu(Effort effort, Load ours, Load baseline) throws Exception {
    List<Series> series = effort.plan(14, 0.3, 13).measure(ours, baseline);
    return Ratio.ofCpu(series.get(0), series.get(1));
  }

  /**
   * Returns the lower of signing's and verifying's speed-ups. The signing queue has its own thread,
   * so signing takes the better of one caller and two.
   */
  static Ratio twoCores(Effort effort) throws Exception {
    Rounds rounds = effort.plan(5, 0.2, 11);
    SigningKey key = SigningKey.generate();
    Ratio one;
    Ratio two;
    try (Load oneCaller = Signing.saturated(key, 1);
        Load stepped = Signing.stepped(key);
        Load twoCallers = Signing.saturated(key, 2)) {
      List<Series> series = rounds.measure(oneCaller, stepped, twoCallers);
      one = Ratio.ofWall(series.get(0), series.get(1));
      two = Ratio.ofWall(series.get(2), series.get(1));
    }
    Ratio signing = one.ratio() >= two.ratio() ? one : two;
    Corpus corpus = Corpus.dense(effort);
    try (Load twoCallers = new Verifying(corpus, Verifying.Style.EAGER, 2);
        Load stepped = new Verifying(corpus, Verifying.Style.STEPPED, 1)) {
      List<Series> series = rounds.measure(twoCallers, stepped);
      Ratio verifying = Ratio.ofWall(series.get(0), series.get(1));
      return (signing.ratio() <= verifying.ratio() ? signing : verifying)
          .with("signing with one caller", one.ratio())
          .with("signing with two", two.ratio())
          .with("verifying with two", verifying.ratio());
    }
  }
}
