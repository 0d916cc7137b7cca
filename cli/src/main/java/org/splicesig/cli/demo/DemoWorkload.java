package org.splicesig.cli.demo;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.splicesig.cli.demo.DemoTimings.Round;
import org.splicesig.cli.io.CommandException;

/**
 * Times a scheme in rounds, each of which signs new messages and then verifies them. Every scheme
 * is called from every core, and its bodies are made inside the timed part, in both directions.
 */
final class DemoWorkload {
  private DemoWorkload() {}

  /** Returns the distinct bodies with these numbers. */
  static List<byte[]> bodies(int first, int count) {
    byte[][] bodies = new byte[count][];
    for (int i = 0; i < count; i++) {
      bodies[i] = ("Invoice " + (first + i) + ": pay 10 coins to account 4711").getBytes(US_ASCII);
    }
    return Arrays.asList(bodies);
  }

  /**
   * Runs until that many messages are done, or until a round ends after that time.
   *
   * @throws CommandException unless every message is found valid
   */
  static DemoTimings run(DemoScheme scheme, int messages, Duration time, IntConsumer progress)
      throws CommandException {
    List<Round> rounds = new ArrayList<>();
    long start = System.nanoTime();
    int done = 0;
    do {
      int count = Math.min(scheme.proofsPerRound() * scheme.messagesPerProof(), messages - done);
      rounds.add(round(scheme, done, count));
      done += count;
      progress.accept(count);
    } while (done < messages && Duration.ofNanos(System.nanoTime() - start).compareTo(time) < 0);
    return new DemoTimings(rounds);
  }

  private static Round round(DemoScheme scheme, int first, int count) throws CommandException {
    int each = scheme.messagesPerProof();
    int proofCount = (count + each - 1) / each;
    IntFunction<List<byte[]>> bodies =
        proof -> bodies(first + proof * each, Math.min(each, count - proof * each));

    long start = System.nanoTime();
    List<byte[]> proofs =
        onEveryCore(proofCount, i -> scheme.sign(bodies.apply(i))).stream()
            .map(CompletableFuture::join)
            .toList();
    long signed = System.nanoTime();
    List<CompletableFuture<?>> verdicts =
        onEveryCore(proofCount, i -> scheme.verify(bodies.apply(i), proofs.get(i)));
    scheme.forceAll();
    try {
      verdicts.forEach(CompletableFuture::join);
    } catch (CompletionException e) {
      throw wrong("a genuine message was not accepted: " + e.getMessage());
    }
    long verified = System.nanoTime();

    long bytes = proofs.stream().mapToLong(proof -> proof.length).sum();
    return new Round(count, bytes, signed - start, verified - signed);
  }

  private static <T> List<T> onEveryCore(int count, IntFunction<T> task) {
    return IntStream.range(0, count).parallel().mapToObj(task).toList();
  }

  static CommandException wrong(String what) {
    return new CommandException(what, "Please report this, with the command that you ran.");
  }
}
