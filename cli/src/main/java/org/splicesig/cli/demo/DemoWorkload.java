package org.splicesig.cli.demo;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.splicesig.Message;
import org.splicesig.Signer;
import org.splicesig.Verified;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.Progress;
import org.splicesig.verify.Verifier;

/** Signs and verifies 25,000 messages at a time, so that the signatures fit a small heap. */
final class DemoWorkload {
  static final String SIGNER = "default";

  private static final int ROUND = 25_000;

  private DemoWorkload() {}

  static byte[] body(int number) {
    return ("Invoice " + number + ": pay 10 coins to account 4711").getBytes(US_ASCII);
  }

  /** The rates over all messages, and over the last quarter, when the JIT is mostly done. */
  record Timings(DemoRates all, DemoRates warm) {}

  /** Fails unless every message is signed and then found valid. */
  static Timings run(Signer signer, Verifier verifier, int messages, Progress progress)
      throws CommandException {
    long signing = 0;
    long verifying = 0;
    int coldMessages = 0;
    long coldSigning = 0;
    long coldVerifying = 0;
    for (int first = 0, count; first < messages; first += count) {
      if (first <= messages / 4 * 3) {
        coldMessages = first;
        coldSigning = signing;
        coldVerifying = verifying;
      }
      count = Math.min(ROUND, messages - first);
      long start = System.nanoTime();
      List<byte[]> signatures = sign(signer, first, count);
      long signed = System.nanoTime();
      verify(verifier, first, signatures);
      signing += signed - start;
      verifying += System.nanoTime() - signed;
      progress.advance(count);
    }
    return new Timings(
        DemoRates.of(messages, signing, verifying),
        DemoRates.of(messages - coldMessages, signing - coldSigning, verifying - coldVerifying));
  }

  private static List<byte[]> sign(Signer signer, int first, int count) {
    List<CompletableFuture<byte[]>> signatures = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      signatures.add(signer.sign(Message.of(body(first + i))));
    }
    return signatures.stream().map(CompletableFuture::join).toList();
  }

  private static void verify(Verifier verifier, int first, List<byte[]> signatures)
      throws CommandException {
    List<CompletableFuture<Verified>> verdicts = new ArrayList<>(signatures.size());
    for (int i = 0; i < signatures.size(); i++) {
      verdicts.add(verifier.submit(SIGNER, Message.of(body(first + i)), signatures.get(i)));
    }
    verifier.forceAll().join();
    for (CompletableFuture<Verified> verdict : verdicts) {
      if (verdict.isCompletedExceptionally()) {
        Throwable failure = verdict.handle((verified, thrown) -> thrown).join();
        throw wrong("a genuine message was not accepted: " + failure.getMessage());
      }
    }
  }

  static CommandException wrong(String what) {
    return new CommandException(what, "Please report this, with the command that you ran.");
  }
}
