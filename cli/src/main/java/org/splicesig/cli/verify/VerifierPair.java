package org.splicesig.cli.verify;

import org.jspecify.annotations.Nullable;
import org.splicesig.verify.Verifier;
import org.splicesig.verify.VerifyQueue;

/**
 * The two verifiers of one run.
 *
 * @param signer the name of the expected signer
 * @param verdicts verifies the user's messages
 * @param guesses verifies guessed originals, separately, so that they affect no verdict or count
 */
record VerifierPair(String signer, Verifier verdicts, Verifier guesses) implements AutoCloseable {
  /** Returns the checks that {@code verdicts} has made, or null if a server makes them. */
  @Nullable Long publicKeyChecks() {
    return verdicts instanceof VerifyQueue queue ? queue.stats().publicKeyChecks() : null;
  }

  @Override
  public void close() {
    verdicts.close();
    guesses.close();
  }
}
