package org.splicesig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.Signing.KEY;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.splicesig.keys.TrustStore;

/** What the tests of bundles share. */
final class Bundles {
  static final StandaloneVerifier VERIFIER =
      new StandaloneVerifier(new TrustStore().add("a", KEY.publicKey()));

  private Bundles() {}

  /** Returns the bodies of {@code Signing.message(0)} and those after it. */
  static List<byte[]> bodies(int size) {
    return IntStream.range(0, size).mapToObj(i -> ("message " + i).getBytes(UTF_8)).toList();
  }

  static MessageList list(int size) {
    return MessageList.of(bodies(size));
  }

  /** Returns a bundle from a queue of its own. */
  static byte[] signed(MessageList messages) {
    SignQueue queue = SignQueue.builder(KEY).stepped().build();
    CompletableFuture<byte[]> bundle = queue.signBundle(messages);
    queue.close();
    return bundle.getNow(null);
  }

  /**
   * Checks that a list has its bundle, and that the first and last signatures of each part work.
   */
  @CanIgnoreReturnValue
  static List<Bundle.Part> assertSigned(MessageList messages, CompletableFuture<byte[]> signed)
      throws VerificationException {
    assertTrue(signed.isDone());
    VerifiedBundle verified = VERIFIER.verifyBundle("a", messages, signed.join());
    Bundle bundle = Bundle.parse(signed.join());
    List<byte[]> alone = bundle.signatures(messages);
    for (Bundle.Part part : bundle.parts()) {
      for (int i : new int[] {part.range().from(), part.range().to() - 1}) {
        assertEquals(verified.get(i), VERIFIER.verify("a", messages.get(i), alone.get(i)));
      }
    }
    return bundle.parts();
  }

  /** Returns "valid", or the reason and the range of the rejection. */
  static String verdict(StandaloneVerifier verifier, MessageList messages, byte[] bundle)
      throws UndecidedException {
    try {
      verifier.verifyBundle("a", messages, bundle);
      return "valid";
    } catch (RejectedException e) {
      return e.reason() + ", " + e.range().orElseThrow();
    }
  }

  static String verdict(MessageList messages, byte[] bundle) throws UndecidedException {
    return verdict(VERIFIER, messages, bundle);
  }
}
