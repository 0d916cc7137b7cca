package org.splicesig.benchmarks;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;
import org.splicesig.RejectedException;
import org.splicesig.SignMode;
import org.splicesig.SignQueue;
import org.splicesig.SignatureInfo;
import org.splicesig.keys.SigningKey;

/** The loads have the shape that the scorecard states, and a wrong result ends them. */
class WorkloadTest {
  private final SigningKey key = SigningKey.generate();

  @Test
  void everySparseMessageSplicesThreeBatchesBackWithAPath() throws Exception {
    SignedCorpus corpus = SignedCorpus.sparse(40);
    for (int i = 0; i < corpus.size(); i++) {
      SignatureInfo info = SignatureInfo.parse(corpus.signatures[i]);
      assertEquals(17, info.head().batchSize());
      assertEquals(3 * i + 3, info.head().history().orElseThrow().index());
      assertEquals(List.of(3 * i), info.splicedIndexes());
      assertFalse(
          org.splicesig.proto.v1.Signature.parseFrom(corpus.signatures[i])
              .getSplices(0)
              .getPath()
              .isEmpty());
    }
    try (VerifyingLoad load = new VerifyingLoad(corpus, VerifyingLoad.Style.DEFERRED, 1)) {
      // A queue that was used again would need no check the second time.
      assertEquals(80, load.run(0) + load.run(0));
      assertEquals(40, load.messagesPerCheck());
    }
  }

  @Test
  void aRejectedMessageEndsVerifying() {
    SignedCorpus corpus = SignedCorpus.whole(List.of(key), SignMode.SPLICED, 8, 2);
    corpus.signatures[11] = corpus.signatures[12];
    for (VerifyingLoad.Style style : VerifyingLoad.Style.values()) {
      assertThrows(CompletionException.class, () -> new VerifyingLoad(corpus, style, 1).run(0));
    }
    assertThrows(RejectedException.class, () -> new StandaloneVerifyLoad(corpus).run(0));
  }

  @Test
  void signaturesByAnotherKeyEndSigning() {
    try (SigningLoad load =
        SigningLoad.with(SignQueue.create(SigningKey.generate()), key.publicKey(), 8)) {
      assertThrows(WrongResultException.class, () -> new InterleavedRounds(0, 0, 1).measure(load));
    }
  }

  @Test
  void aSignatureOutsideTheSampleMustStillBelongToItsBatch() {
    byte[][] signatures = SignedCorpus.whole(List.of(key), SignMode.SPLICED, 8, 2).signatures;
    assertEquals(2, audit(signatures));
    signatures[5] = signatures[12];
    assertThrows(WrongResultException.class, () -> audit(signatures));
  }

  private int audit(byte[][] signatures) {
    SignatureAudit audit = new SignatureAudit();
    for (int i = 0; i < signatures.length; i++) {
      audit.accept(i, signatures[i]);
    }
    return SignatureAudit.check(List.of(audit), key.publicKey());
  }

  @Test
  void aWrongBaselineEndsItsRounds() throws Exception {
    PerMessageSigner wrong =
        new PerMessageSigner(
            OtherLibraries.bouncyCastle().sign(), OtherLibraries.bouncyCastle().verify());
    for (MeasuredLoad load : List.of(wrong.signing(), wrong.verifying(new Effort(0.01)))) {
      assertThrows(WrongResultException.class, () -> new InterleavedRounds(0, 0, 1).measure(load));
    }
  }

  @Test
  void anEchoDoesNotPassForTheService() throws Exception {
    try (EchoService echo = new EchoService(GrpcRows.LOOPBACK);
        RawClient client = new RawClient(echo.address(), true)) {
      echo.answerWith(300);
      assertEquals(OutstandingFutures.SATURATING, client.run(0));
      assertEquals(300, client.meanBytes());
      assertThrows(WrongResultException.class, () -> client.kept.verify(key.publicKey()));
    }
  }
}
