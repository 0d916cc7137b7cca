package org.splicesig.cli.verify;

import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.verify.Verifier;

/**
 * The two verifiers of one run.
 *
 * @param signer the name of the expected signer
 * @param verdicts verifies the user's messages
 * @param guesses verifies guessed originals, separately, so that they affect no verdict or count
 * @param publicKeyChecks counts the checks made by {@code verdicts}; null if a server makes them
 */
record VerifierPair(
    String signer, Verifier verdicts, Verifier guesses, @Nullable LongSupplier publicKeyChecks)
    implements AutoCloseable {
  @Override
  public void close() {
    verdicts.close();
    guesses.close();
  }
}
