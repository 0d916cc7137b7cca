package org.splicesig.cli.demo;

import java.util.List;
import java.util.stream.IntStream;
import org.splicesig.cli.io.CommandException;
import org.splicesig.keys.SigningKey;

/** The baseline: one Ed25519 signature per message, on all cores, with the seals' provider. */
final class PlainEd25519 {
  static final int SAMPLE = 20_000;

  private PlainEd25519() {}

  static DemoRates measure(SigningKey key, int messages) throws CommandException {
    run(key, messages); // Warms up.
    return run(key, messages);
  }

  private static DemoRates run(SigningKey key, int messages) throws CommandException {
    long start = System.nanoTime();
    List<byte[]> signatures =
        IntStream.range(0, messages)
            .parallel()
            .mapToObj(i -> key.seal(DemoWorkload.body(i)).join())
            .toList();
    long signed = System.nanoTime();
    if (!IntStream.range(0, messages)
        .parallel()
        .allMatch(i -> key.publicKey().verifySeal(DemoWorkload.body(i), signatures.get(i)))) {
      throw DemoWorkload.wrong("a plain Ed25519 signature did not verify");
    }
    return DemoRates.of(messages, signed - start, System.nanoTime() - signed);
  }
}
