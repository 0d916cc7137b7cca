package org.splicesig.benchmarks;

import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.splicesig.Signer;
import org.splicesig.verify.Verifier;

/**
 * Makes the numbered submissions of some {@link TrafficShape} from their raw bodies, so that one
 * load serves both single messages and lists. A list's signature is its bundle. Not thread-safe.
 */
final class Submissions {
  private final TrafficShape traffic;
  private final NumberedBodies bodies;
  private final String[] streams;

  Submissions(TrafficShape traffic) {
    this.traffic = traffic;
    bodies = new NumberedBodies(traffic);
    streams = new String[traffic.streams()];
    Arrays.setAll(streams, i -> "stream-" + i);
  }

  CompletableFuture<byte[]> sign(Signer signer, long number) {
    String stream = streams[traffic.streamOf(number)];
    return traffic.bundled()
        ? signer.signBundle(bodies.list(number), stream)
        : signer.sign(bodies.message(number), stream);
  }

  /** Returns the future of a {@code Verified} or a {@code VerifiedBundle}. */
  CompletableFuture<?> verify(Verifier verifier, String signer, long number, byte[] signature) {
    return traffic.bundled()
        ? verifier.verifyBundle(signer, bodies.list(number), signature)
        : verifier.verify(signer, bodies.message(number), signature);
  }

  /** As {@link #verify}, but does not ask for the verdict yet. */
  CompletableFuture<?> defer(Verifier verifier, String signer, long number, byte[] signature) {
    return traffic.bundled()
        ? verifier.submitBundle(signer, bodies.list(number), signature)
        : verifier.submit(signer, bodies.message(number), signature);
  }
}
