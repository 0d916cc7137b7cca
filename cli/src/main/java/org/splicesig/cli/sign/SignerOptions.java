package org.splicesig.cli.sign;

import java.io.IOException;
import java.time.Duration;
import org.splicesig.SignMode;
import org.splicesig.SignQueue;
import org.splicesig.Signer;
import org.splicesig.cli.io.Shell;
import org.splicesig.cli.keys.KeyLoader;
import picocli.CommandLine.Option;

/** The arguments that say who signs, and the one place that knows what kind of signer it is. */
final class SignerOptions {
  /** Twice the queue's default: 32 more bytes a signature, for half the eager verifier's checks. */
  static final int BATCH = 8192;

  private static final Duration PIPE_LINGER = Duration.ofMillis(250);

  @Option(
      names = "--key",
      paramLabel = "KEY",
      required = true,
      description = "The private key. Any passphrase comes from SPLICESIG_PASSPHRASE or a prompt.")
  private String key = "";

  @Option(
      names = "--mode",
      paramLabel = "MODE",
      description = {
        "simple: one seal for each message.",
        "merkle: one seal for each batch.",
        "spliced (the default): a batch's seal also vouches for the batches before it."
      })
  private SignMode mode = SignMode.SPLICED;

  /**
   * Starts a signer. Closing it signs the last, partial batch.
   *
   * @param mayStall whether the input is a pipe, which must not be waited for to fill a batch
   */
  Signer open(Shell shell, boolean mayStall) throws IOException {
    SignQueue.Builder queue = SignQueue.builder(KeyLoader.signingKey(shell, key)).mode(mode);
    if (mode == SignMode.SIMPLE) {
      // Closing has a deadline, so few messages may be waiting for a slow key's seal by then.
      return queue.capacity(32, 1 << 20).build();
    }
    return queue.maxBatch(BATCH).linger(mayStall ? PIPE_LINGER : Duration.ofMinutes(1)).build();
  }
}
