package org.splicesig.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.splicesig.Bundle;
import org.splicesig.MessageList;
import org.splicesig.RejectedException;
import org.splicesig.SignMode;
import org.splicesig.SignQueue;
import org.splicesig.SignatureInfo;
import org.splicesig.keys.SigningKey;
import org.splicesig.verify.Verifier;
import org.splicesig.verify.VerifyQueue;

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

  /** Two batches of eight submissions each. */
  private SignedCorpus twoBatches(TrafficShape traffic) {
    return SignedCorpus.whole(List.of(key), SignMode.SPLICED, traffic, 8 * traffic.list(), 2);
  }

  @Test
  void aListHasDistinctBodiesOfItsLengthsAndTheContextThatTheBaselineSignsToo() {
    TrafficShape mixed = TrafficShape.LISTS_OF_256.withBodies(16, 2048);
    for (TrafficShape traffic : List.of(TrafficShape.LISTS_OF_256, mixed)) {
      NumberedBodies bodies = new NumberedBodies(traffic);
      MessageList list = bodies.list(5);
      assertEquals(256, Set.copyOf(list).size());
      assertEquals(bodies.message(5 * 256 + 7), list.get(7));
      assertEquals(12, list.get(7).context().length);
      byte[] body = bodies.body(9);
      byte[] both = NumberedBodies.endingInContext(traffic).body(9);
      assertArrayEquals(body, Arrays.copyOf(both, body.length));
      assertEquals(NumberedBodies.CONTEXT, new String(both, body.length, 12, UTF_8));
    }
    assertEquals(100, new NumberedBodies(TrafficShape.LISTS_OF_256).body(3).length);
    NumberedBodies bodies = new NumberedBodies(mixed);
    IntSummaryStatistics lengths =
        IntStream.range(0, 1024).map(i -> bodies.body(i).length).summaryStatistics();
    assertEquals(16, lengths.getMin());
    assertEquals(2048, lengths.getMax(), 50);
    assertEquals(420, lengths.getAverage(), 40);
  }

  @Test
  void onePeerGetsEverySixteenthSubmission() throws Exception {
    for (TrafficShape traffic : List.of(TrafficShape.SINGLES, TrafficShape.LISTS_OF_16)) {
      SignedCorpus corpus = SignedCorpus.recorded(new Effort(0.01), traffic, 1);
      assertEquals(SigningLoad.BATCH / 16, corpus.messages());
      for (int place = 0; place < corpus.size(); place++) {
        assertEquals(16 * place, corpus.number(place));
        assertEquals(traffic.bundled(), Bundle.isBundle(corpus.signatures[place]));
      }
      try (VerifyingLoad load = VerifyingLoad.saturated(corpus)) {
        assertEquals(corpus.messages(), load.run(0));
      }
    }
  }

  @Test
  void eachPassOverShuffledBundlesChecksASealAgain() throws Exception {
    SignedCorpus corpus = twoBatches(TrafficShape.LISTS_OF_16).shuffled();
    List<Integer> inOrder = IntStream.range(0, 16).boxed().toList();
    List<Integer> arrivals = inOrder.stream().map(corpus::number).toList();
    assertNotEquals(inOrder, arrivals);
    assertTrue(arrivals.containsAll(inOrder));
    try (VerifyingLoad load = new VerifyingLoad(corpus, VerifyingLoad.Style.DEFERRED, 1)) {
      assertEquals(512, load.run(0) + load.run(0));
      assertEquals(256, load.messagesPerCheck());
    }
  }

  @Test
  void aRejectedSubmissionEndsVerifying() {
    for (TrafficShape traffic : List.of(TrafficShape.ONE_STREAM, TrafficShape.LISTS_OF_16)) {
      SignedCorpus corpus = twoBatches(traffic);
      corpus.signatures[11] = corpus.signatures[12];
      for (VerifyingLoad.Style style : VerifyingLoad.Style.values()) {
        assertThrows(CompletionException.class, () -> new VerifyingLoad(corpus, style, 1).run(0));
      }
      if (!traffic.bundled()) {
        assertThrows(RejectedException.class, () -> new StandaloneVerifyLoad(corpus).run(0));
      }
    }
  }

  @Test
  void signaturesByAnotherKeyEndSigning() {
    try (SigningLoad load =
        SigningLoad.with(
            SignQueue.create(SigningKey.generate()), key.publicKey(), TrafficShape.ONE_STREAM, 8)) {
      assertThrows(WrongResultException.class, () -> new InterleavedRounds(0, 0, 1).measure(load));
    }
  }

  @Test
  void aSignatureOutsideTheSampleMustStillBelongToItsBatch() {
    for (TrafficShape traffic : List.of(TrafficShape.ONE_STREAM, TrafficShape.LISTS_OF_16)) {
      byte[][] signatures = twoBatches(traffic).signatures;
      assertEquals(2, audit(traffic, signatures));
      signatures[5] = signatures[12];
      assertThrows(WrongResultException.class, () -> audit(traffic, signatures));
    }
  }

  @Test
  void aSampledBundleMustBeForItsOwnList() {
    byte[][] bundles = twoBatches(TrafficShape.LISTS_OF_16).signatures;
    bundles[0] = bundles[1];
    assertThrows(WrongResultException.class, () -> audit(TrafficShape.LISTS_OF_16, bundles));
  }

  private int audit(TrafficShape traffic, byte[][] signatures) {
    SignatureAudit audit = new SignatureAudit(traffic);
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
    for (MeasuredLoad load :
        List.of(
            wrong.signing(TrafficShape.ONE_STREAM),
            wrong.verifying(new Effort(0.01), TrafficShape.ONE_STREAM))) {
      assertThrows(WrongResultException.class, () -> new InterleavedRounds(0, 0, 1).measure(load));
    }
  }

  @Test
  void eachPassThroughTheClientHasANewServerThatMustAcceptIt() throws Exception {
    InterleavedRounds twice = new InterleavedRounds(0, 0, 2);
    for (TrafficShape traffic : List.of(TrafficShape.ONE_STREAM, TrafficShape.LISTS_OF_256)) {
      SignedCorpus corpus = SignedCorpus.served(new Effort(0.001), traffic, key);
      // A pass fails unless its server checks a seal.
      try (MeasuredLoad load = new ClientVerifyingLoad(corpus, key, 2)) {
        assertEquals(SigningLoad.BATCH, twice.measure(load).get(0).rounds.get(1).messages());
      }
      try (MeasuredLoad load = new ClientVerifyingLoad(corpus, SigningKey.generate(), 2)) {
        assertThrows(CompletionException.class, () -> twice.measure(load));
      }
    }
  }

  @Test
  void aWrongSignatureIsFoundWhetherOrNotItWasPacked() {
    byte[][] signatures = twoBatches(TrafficShape.ONE_STREAM).signatures;
    for (int wrong = 0; wrong < 2; wrong++) {
      RetainedSignatures kept =
          new RetainedSignatures(TrafficShape.ONE_STREAM, signatures[0].length + 12);
      kept.add(0, signatures[0]);
      kept.add(1, signatures[1]);
      assertEquals(1, kept.all.size());
      kept.verify(key.publicKey());
      kept.add(0, signatures[wrong == 0 ? 2 : 0]);
      kept.add(1, signatures[wrong == 1 ? 2 : 1]);
      assertThrows(WrongResultException.class, () -> kept.verify(key.publicKey()));
    }
  }

  @Test
  void anOpenLoopCountsEveryMessageAndGivesEachPassANewVerifier() throws Exception {
    SignedCorpus corpus = twoBatches(TrafficShape.ONE_STREAM);
    List<VerifyQueue> queues = new ArrayList<>();
    Callable<Verifier> verifiers =
        () -> {
          queues.add(VerifyQueue.create(corpus.trust));
          return queues.get(queues.size() - 1);
        };
    OpenLoopLoad<?> load =
        new OpenLoopLoad<>(
            1e9, new OpenLoopVerifying(corpus, verifiers, () -> {}), OpenLoopLoad.Waiting.SLEEP);
    load.prepare(40);
    assertEquals(40, load.run(40));
    load.check();
    assertEquals(40, load.latencies.getTotalCount());
    assertEquals(
        List.of(16L, 16L, 8L), queues.stream().map(queue -> queue.stats().valid()).toList());
  }

  @Test
  void aBaselineOnEveryCoreCountsAllItsCopies() throws Exception {
    MeasuredLoad load = new EveryCoreLoad(() -> new HashOnlyBaseline(2));
    assertEquals(
        Runtime.getRuntime().availableProcessors() * new HashOnlyBaseline(2).run(0), load.run(0));
    load.check();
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
