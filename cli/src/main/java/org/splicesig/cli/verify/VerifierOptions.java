package org.splicesig.cli.verify;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.splicesig.cli.io.Shell;
import org.splicesig.cli.keys.KeyLoader;
import org.splicesig.keys.TrustStore;
import org.splicesig.verify.Policy;
import org.splicesig.verify.VerifyQueue;
import picocli.CommandLine.Option;

/** The arguments that say who is trusted, and the one place that knows what kind of verifier. */
final class VerifierOptions {
  /** All the keys given are one signer's. */
  private static final String SIGNER = "default";

  @Option(
      names = "--key",
      paramLabel = "PUB",
      required = true,
      description = "A trusted public key or certificate. Repeat it to accept any of several.")
  private List<String> keys = new ArrayList<>();

  @Option(
      names = "--policy",
      paramLabel = "POLICY",
      description = {
        "deferred (the default): the fewest public-key checks.",
        "eager: check each batch as it is read.",
        "strict: ignore splices, and check every seal."
      })
  private Policy policy = Policy.DEFERRED;

  Verifiers open(Shell shell) throws IOException {
    TrustStore trust = new TrustStore();
    for (String file : keys) {
      trust.add(SIGNER, KeyLoader.verifyingKey(shell, file));
    }
    // The two queues can be full at once, and must fit a small heap together.
    VerifyQueue.Builder queues =
        VerifyQueue.builder(trust)
            .policy(policy)
            .capacity(Checker.WINDOW, 32 << 20)
            .intake(Checker.WINDOW, 8 << 20);
    VerifyQueue verdicts = queues.build();
    return new Verifiers(
        SIGNER, verdicts, queues.build(), () -> verdicts.stats().publicKeyChecks());
  }
}
