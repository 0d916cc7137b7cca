package org.splicesig.grpc.client;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.grpc.client.Fixtures.KEY;
import static org.splicesig.grpc.client.Fixtures.alone;
import static org.splicesig.grpc.client.Fixtures.await;
import static org.splicesig.grpc.client.Fixtures.messages;
import static org.splicesig.grpc.client.Fixtures.rejection;
import static org.splicesig.grpc.client.Fixtures.signedHere;
import static org.splicesig.grpc.client.Fixtures.undecided;
import static org.splicesig.grpc.client.Fixtures.unsigned;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.splicesig.Bundle;
import org.splicesig.Message;
import org.splicesig.MessageList;
import org.splicesig.SignException;
import org.splicesig.SignMode;
import org.splicesig.SignQueue;
import org.splicesig.Signer;
import org.splicesig.TimeSource;
import org.splicesig.UndecidedException;
import org.splicesig.VerifiedBundle;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.grpc.server.Service;
import org.splicesig.grpc.server.ServiceSettings;
import org.splicesig.keys.SigningKey;
import org.splicesig.verify.Verifier;

/** The client signs and verifies bundles on the real service. */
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

  @Test
  void aListLargerThanTheClientsCapacityIsSignedAndVerified() throws Exception {
    MessageList messages = messages(500);
    try (Signer signer = client.capacity(100, 1 << 20).signer();
        Verifier verifier = client.strictVerifier()) {
      for (CompletableFuture<byte[]> signed :
          List.of(signer.signBundle(messages), signer.signBundle(messages, "b.example"))) {
        byte[] bundle = signed.get(30, SECONDS);
        assertEquals(
            alone().verifyBundle("default", messages, bundle),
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

  @Test
  void aListIsOnePartUntilItIsTooLongForAFrame() throws Exception {
    try (Signer signer = client.signer()) {
      byte[] whole = await(signer.signBundle(messages(5000)));
      assertEquals(1, alone().verifyBundle("default", messages(5000), whole).parts().size());
      byte[] joined = await(signer.signBundle(messages(20_000), "s"));
      assertEquals(20_000, alone().verifyBundle("default", messages(20_000), joined).size());
    }
  }

  @Test
  void aRejectionInALaterPieceNamesItsOwnPart() throws Exception {
    MessageList messages = messages(700);
    SignQueue.Builder pairs = SignQueue.builder(KEY).maxBatch(2);
    byte[] bundle =
        Bundle.join(
            List.of(
                signedHere(pairs, messages.subList(0, 600)),
                signedHere(SignQueue.builder(SigningKey.generate()), messages.subList(600, 650)),
                signedHere(pairs, messages.subList(650, 700))));
    try (Verifier verifier = client.verifier()) {
      assertEquals(
          "unknown-key at 600-650", rejection(verifier.verifyBundle("default", messages, bundle)));
    }
  }

  @Test
  void everyMessageOfAPartIsCheckedThoughOnlyItsFirstIsSent() {
    MessageList messages = messages(40);
    byte[] bundle = signedHere(SignQueue.builder(KEY).maxBatch(10), messages);
    try (Verifier verifier = client.verifier()) {
      for (int i = 0; i < messages.size(); i++) {
        List<Message> changed = new ArrayList<>(messages);
        changed.set(i, messages.get(i).withContext("another"));
        assertEquals(
            "mismatch at " + (i - i % 10) + "-" + (i - i % 10 + 10),
            rejection(verifier.verifyBundle("default", MessageList.ofMessages(changed), bundle)));
      }
    }
  }

  @Test
  void aFinishedFutureDoesNotKeepItsMessages() {
    List<WeakReference<Object>> given = new ArrayList<>();
    List<CompletableFuture<?>> kept = new ArrayList<>();
    try (Signer signer = client.signer()) {
      kept.add(signer.signBundle(watched(messages(300), given)));
    }
    Verifier verifier = client.verifier();
    kept.add(verifier.verify("default", watched(Message.of("hello"), given), Fixtures.SIGNATURE));
    verifier.close();
    kept.add(verifier.verify("default", watched(Message.of("hello"), given), Fixtures.SIGNATURE));
    System.gc();
    given.forEach(reference -> assertNull(reference.get()));
    kept.forEach(future -> assertTrue(future.isDone()));
  }

  private static <T> T watched(T object, List<WeakReference<Object>> references) {
    references.add(new WeakReference<>(object));
    return object;
  }
}
