package org.splicesig.cli.verify;

import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.verify.Verifier;

/**
 * What one run verifies with.
 *
 * @param signer who is expected to have signed
 * @param verdicts decides the user's messages
 * @param guesses tries what a rejected message may once have been, apart from verdicts and counts
 * @param publicKeyChecks how many the verdicts have taken; null if a server makes them
 */
record Verifiers(
    String signer, Verifier verdicts, Verifier guesses, @Nullable LongSupplier publicKeyChecks)
    implements AutoCloseable {
  @Override
  public void close() {
    verdicts.close();
    guesses.close();
  }
}
