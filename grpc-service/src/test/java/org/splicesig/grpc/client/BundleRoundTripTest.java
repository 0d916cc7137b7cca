package org.splicesig.grpc.client;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.grpc.client.Fixtures.KEY;
import static org.splicesig.grpc.client.Fixtures.failure;
import static org.splicesig.grpc.client.Fixtures.undecided;
import static org.splicesig.grpc.client.Fixtures.unsigned;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.splicesig.Bundle;
import org.splicesig.Message;
import org.splicesig.MessageList;
import org.splicesig.MessageRange;
import org.splicesig.RejectedException;
import org.splicesig.SignException;
import org.splicesig.SignMode;
import org.splicesig.SignQueue;
import org.splicesig.Signer;
import org.splicesig.StandaloneVerifier;
import org.splicesig.TimeSource;
import org.splicesig.UndecidedException;
import org.splicesig.VerifiedBundle;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.grpc.server.Service;
import org.splicesig.grpc.server.ServiceSettings;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.TrustStore;
import org.splicesig.verify.Verifier;

/** The client signs and verifies bundles on the real service, which sees only single messages. */
class BundleRoundTripTest {
  private final Service service;
  private final SplicesigClient client;

  BundleRoundTripTest() throws IOException {
    service = Service.start(ServiceSettings.local(Fixtures.loopback(0), KEY), TimeSource.system());
    client = SplicesigClient.at("127.0.0.1:" + service.addresses().service().getPort());
  }

  @AfterEach
  void stop() {
    service.close();
  }

  private static MessageList messages(int count) {
    return MessageList.ofMessages(
            IntStream.range(0, count).mapToObj(i -> Message.of("m" + i)).toList())
        .withContext("chat/post/v1");
  }

  private static byte[] signedHere(SignQueue.Builder builder, MessageList messages)
      throws Exception {
    try (SignQueue queue = builder.build()) {
      return queue.signBundle(messages).get(30, SECONDS);
    }
  }

  private static String rejection(CompletableFuture<VerifiedBundle> future) {
    RejectedException e = failure(RejectedException.class, future.orTimeout(30, SECONDS));
    MessageRange range = e.range().orElseThrow();
    return e.reason() + " at " + range.from() + "-" + range.to();
  }

  @Test
  void aListLargerThanTheClientsCapacityIsSignedAndVerified() throws Exception {
    MessageList messages = messages(500);
    StandaloneVerifier alone =
        new StandaloneVerifier(new TrustStore().add("default", KEY.publicKey()));
    try (Signer signer = client.capacity(100, 1 << 20).signer();
        Verifier verifier = client.strictVerifier()) {
      for (CompletableFuture<byte[]> signed :
          List.of(signer.signBundle(messages), signer.signBundle(messages, "b.example"))) {
        byte[] bundle = signed.get(30, SECONDS);
        assertEquals(
            alone.verifyBundle("default", messages, bundle),
            verifier.verifyBundle("default", messages, bundle).get(30, SECONDS));
      }
      assertThrows(IllegalArgumentException.class, () -> signer.signBundle(messages(0)));
    }
  }

  @Test
  void theServerSeesOneMessageOfEachPartAndATagEndsAfterTheBundle() throws Exception {
    MessageList messages = messages(100);
    byte[] bundle = signedHere(SignQueue.builder(KEY).maxBatch(25), messages);
    try (Verifier verifier = client.verifier()) {
      CompletableFuture<VerifiedBundle> verdict =
          verifier.submitBundle("default", messages, bundle, "tag");
      assertTrue(verifier.forceTag("tag").thenApply(over -> verdict.isDone()).get(30, SECONDS));
      assertEquals(100, verdict.join().size());
      assertEquals(4, service.verifyStats().valid());
    }
  }

  @Test
  void aRejectionNamesTheEarliestFailingPart() throws Exception {
    MessageList messages = messages(9);
    byte[] good = signedHere(SignQueue.builder(KEY), messages.subList(0, 2));
    byte[] spoiled = signedHere(SignQueue.builder(KEY), messages.subList(2, 5));
    spoiled[9 + 149 + 2] ^= 1; // The seal follows the bundle's header, the head and a length.
    byte[] strangers = signedHere(SignQueue.builder(SigningKey.generate()), messages.subList(5, 9));
    byte[] bundle = Bundle.join(List.of(good, spoiled, strangers));
    try (Verifier verifier = client.verifier()) {
      assertEquals(
          List.of(
              "bad-seal at 2-5",
              "unknown-key at 0-2",
              "mismatch at 0-2",
              "mismatch at 0-9",
              "malformed at 0-9"),
          List.of(
              rejection(verifier.verifyBundle("default", messages, bundle)),
              rejection(verifier.verifyBundle("other", messages, bundle)),
              rejection(verifier.verifyBundle("default", messages.withContext(""), bundle)),
              rejection(verifier.verifyBundle("default", messages, good)),
              rejection(verifier.verifyBundle("default", messages, new byte[3]))));
    }
  }

  @Test
  void closingAnswersWhatWaitsAndRefusesTheRest() throws Exception {
    MessageList messages = messages(50);
    Signer signer = client.signer();
    CompletableFuture<byte[]> signed = signer.signBundle(messages);
    signer.close();
    assertEquals(50, Bundle.parse(signed.getNow(new byte[0])).size());
    assertEquals(SignException.Reason.CLOSED, unsigned(signer.signBundle(messages)));

    byte[] manyParts = signedHere(SignQueue.builder(KEY).mode(SignMode.SIMPLE), messages);
    Verifier verifier = client.capacity(10, 1 << 20).verifier();
    CompletableFuture<VerifiedBundle> verdict =
        verifier.submitBundle("default", messages, manyParts);
    verifier.close();
    assertEquals(50, verdict.getNow(null).parts().size());
    assertEquals(
        UndecidedException.Reason.CLOSED,
        undecided(verifier.verifyBundle("default", messages, manyParts)));
  }
}
