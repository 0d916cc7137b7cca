package org.splicesig;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.splicesig.Bundles.verdict;
import static org.splicesig.Signing.KEY;
import static org.splicesig.Signing.START;
import static org.splicesig.Signing.drain;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.TrustStore;
import org.splicesig.keys.TrustedKey;
import org.splicesig.keys.VerifyingKey;

/** The standalone verifier on a bundle of three parts: by one key, by another, and by the first. */
class BundleVerdictTest {
  private final SigningKey other = SigningKey.generate();
  private final MessageList messages = Bundles.list(9);
  private final List<byte[]> parts = new ArrayList<>();
  private final TrustStore trust =
      new TrustStore().add("a", KEY.publicKey()).add("a", other.publicKey());
  private final StandaloneVerifier verifier = new StandaloneVerifier(trust);
  private final byte[] bundle;

  BundleVerdictTest() throws RejectedException {
    ManualTime time = new ManualTime(START);
    SignQueue queue = SignQueue.builder(KEY).stepped().timeSource(time).build();
    for (SigningKey key : List.of(KEY, other, KEY)) {
      queue.rotate(key);
      int from = 3 * parts.size();
      CompletableFuture<byte[]> signed = queue.signBundle(messages.subList(from, from + 3));
      drain(queue);
      parts.add(signed.getNow(null));
      time.advance(Duration.ofSeconds(1));
    }
    bundle = Bundle.join(parts);
  }

  @Test
  void aSuccessSaysWhoSignedEachRangeWithWhichKeyAndWhen() throws Exception {
    VerifiedBundle verified = verifier.verifyBundle("a", messages, bundle);
    assertEquals(9, verified.size());
    for (int i = 0; i < 9; i++) {
      VerifyingKey key = (i / 3 == 1 ? other : KEY).publicKey();
      assertEquals(new Verified("a", key.id(), START.plusSeconds(i / 3), true), verified.get(i));
      assertEquals(new MessageRange(i - i % 3, i - i % 3 + 3), verified.parts().get(i / 3).range());
    }
    assertThrows(IndexOutOfBoundsException.class, () -> verified.get(9));
    assertThrows(IndexOutOfBoundsException.class, () -> verified.get(-1));
    assertThrows(RejectedException.class, () -> verifier.verifyBundle("b", messages, bundle));
  }

  @Test
  void theEarliestFailingPartGivesTheReasonAndTheRange() throws Exception {
    trust.add("a", TrustedKey.of(KEY.publicKey()).withNotAfter(START.plusSeconds(2)));
    assertEquals("key-not-valid-then, messages 6 to 8", verdict(verifier, messages, bundle));
    byte[] spoiled = withBadSeal(1);
    assertEquals("bad-seal, messages 3 to 5", verdict(verifier, messages, spoiled));
    assertEquals("unknown-key, messages 3 to 5", verdict(messages, spoiled));
    trust.revoke("a", other.publicKey().id());
    assertEquals("key-revoked, messages 3 to 5", verdict(verifier, messages, spoiled));
    assertEquals("bad-seal, messages 0 to 2", verdict(verifier, messages, withBadSeal(0)));

    List<Message> changed = new ArrayList<>(messages);
    changed.set(8, messages.get(8).withContext("other"));
    assertEquals(
        "mismatch, messages 6 to 8", verdict(verifier, MessageList.ofMessages(changed), spoiled));
    assertEquals("mismatch, messages 0 to 7", verdict(messages.subList(0, 8), bundle));
    assertEquals("mismatch, messages 0 to 5", verdict(messages.subList(0, 6), bundle));
    assertEquals("malformed, messages 0 to 8", verdict(messages, new byte[0]));
  }

  private byte[] withBadSeal(int part) throws RejectedException {
    List<byte[]> spoiled = new ArrayList<>(parts);
    spoiled.set(part, parts.get(part).clone());
    spoiled.get(part)[9 + 149 + 2] ^= 1;
    return Bundle.join(spoiled);
  }

  @Test
  void aGoodSealExcusesNoOtherOnTheSameHead() throws Exception {
    byte[] twice = Bundle.join(List.of(parts.get(0), withBadSeal(0)));
    List<Message> list = new ArrayList<>(messages.subList(0, 3));
    list.addAll(messages);
    assertEquals("bad-seal, messages 3 to 5", verdict(MessageList.ofMessages(list), twice));
  }

  @Test
  void aRevocationDuringALaterPartsCheckIsSeen() throws Exception {
    trust.add("a", watched(KEY, () -> trust.revoke("a", other.publicKey().id())));
    byte[] lastTwo = Bundle.join(parts.subList(1, 3));
    assertEquals(
        "key-revoked, messages 0 to 2", verdict(verifier, messages.subList(3, 9), lastTwo));
  }

  @Test
  void aBundleCostsOneLookUpAndOneCheckForEachHeadAndSeal() throws Exception {
    AtomicInteger checks = new AtomicInteger();
    AtomicInteger lookUps = new AtomicInteger();
    trust.add("a", watched(KEY, checks::incrementAndGet));
    trust.add("a", watched(other, checks::incrementAndGet));
    StandaloneVerifier resolving =
        new StandaloneVerifier(
            signer -> {
              lookUps.incrementAndGet();
              return trust.resolve(signer);
            });
    assertEquals("mismatch, messages 0 to 8", verdict(resolving, messages, parts.get(0)));
    List<Message> twice = new ArrayList<>(messages);
    twice.addAll(messages);
    assertEquals(
        "valid",
        verdict(resolving, MessageList.ofMessages(twice), Bundle.join(List.of(bundle, bundle))));
    assertEquals(List.of(1, 3), List.of(lookUps.get(), checks.get()));
  }

  @Test
  void aFailedLookUpOrCheckIsNoVerdict() {
    StandaloneVerifier failing =
        new StandaloneVerifier(signer -> CompletableFuture.failedFuture(new IOException()));
    assertThrows(UndecidedException.class, () -> failing.verifyBundle("a", messages, bundle));
    Runnable broken =
        () -> {
          throw new UnsatisfiedLinkError();
        };
    trust.add("a", watched(other, broken));
    assertThrows(UndecidedException.class, () -> verifier.verifyBundle("a", messages, bundle));
    assertThrows(
        IllegalArgumentException.class,
        () -> verifier.verifyBundle("a".repeat(1025), messages, bundle));
  }

  private static VerifyingKey watched(SigningKey key, Runnable onCheck) {
    return new VerifyingKey(key.publicKey().algorithm(), key.publicKey().encoded()) {
      @Override
      public boolean verifySeal(byte[] data, byte[] seal) {
        onCheck.run();
        return key.publicKey().verifySeal(data, seal);
      }
    };
  }
}
