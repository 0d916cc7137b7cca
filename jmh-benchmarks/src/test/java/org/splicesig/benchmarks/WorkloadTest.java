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
    Corpus corpus = Corpus.sparse(40);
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
    try (Verifying load = new Verifying(corpus, Verifying.Style.DEFERRED, 1)) {
      // A queue that was used again would need no check the second time.
      assertEquals(80, load.run(0) + load.run(0));
      assertEquals(40, load.messagesPerCheck());
    }
  }

  @Test
  void aRejectedMessageEndsVerifying() {
    Corpus corpus = Corpus.whole(List.of(key), SignMode.SPLICED, 8, 2);
    corpus.signatures[11] = corpus.signatures[12];
    for (Verifying.Style style : Verifying.Style.values()) {
      assertThrows(CompletionException.class, () -> new Verifying(corpus, style, 1).run(0));
    }
    assertThrows(RejectedException.class, () -> new VerifyingAlone(corpus).run(0));
  }

  @Test
  void signaturesByAnotherKeyEndSigning() {
    try (Signing load = Signing.with(SignQueue.create(SigningKey.generate()), key.publicKey(), 8)) {
      assertThrows(WrongResult.class, () -> new Rounds(0, 0, 1).measure(load));
    }
  }

  @Test
  void aSignatureOutsideTheSampleMustStillBelongToItsBatch() {
    byte[][] signatures = Corpus.whole(List.of(key), SignMode.SPLICED, 8, 2).signatures;
    assertEquals(2, audit(signatures));
    signatures[5] = signatures[12];
    assertThrows(WrongResult.class, () -> audit(signatures));
  }

  private int audit(byte[][] signatures) {
    Audit audit = new Audit();
    for (int i = 0; i < signatures.length; i++) {
      audit.accept(i, signatures[i]);
    }
    return Audit.check(List.of(audit), key.publicKey());
  }

  @Test
  void aWrongBaselineEndsItsRounds() throws Exception {
    Plain wrong = new Plain(Peers.bouncyCastle().sign(), Peers.bouncyCastle().verify());
    for (Load load : List.of(wrong.signing(), wrong.verifying(new Effort(0.01)))) {
      assertThrows(WrongResult.class, () -> new Rounds(0, 0, 1).measure(load));
    }
  }

  @Test
  void anEchoDoesNotPassForTheService() throws Exception {
    try (Echo echo = new Echo(GrpcRows.LOOPBACK);
        RawClient client = new RawClient(echo.address(), true)) {
      echo.answerWith(300);
      assertEquals(Window.SATURATING, client.run(0));
      assertEquals(300, client.meanBytes());
      assertThrows(WrongResult.class, () -> client.kept.verify(key.publicKey()));
    }
  }
}
