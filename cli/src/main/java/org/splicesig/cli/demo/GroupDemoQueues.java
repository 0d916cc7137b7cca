package org.splicesig.cli.demo;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.splicesig.Message;
import org.splicesig.SignQueue;
import org.splicesig.cli.io.Shell;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.TrustStore;
import org.splicesig.keys.VerifyingKey;
import org.splicesig.verify.SignedMessage;
import org.splicesig.verify.VerifyQueue;

/** The signer and the verifier of a demo in which a group seals. */
public final class GroupDemoQueues implements AutoCloseable {
  /** Generous, so that a member slowed by a cold JVM is not mistaken for the stopped one. */
  public static final Duration PATIENCE = Duration.ofSeconds(30);

  private static final String SIGNER = "demo";

  public final SignQueue signer;
  public final VerifyQueue verifier;
  private final int batchSize;
  private final Logger log;
  private final @Nullable Level usualLevel;

  /** Silences the group's {@code logger} until closed, as the demo says who was stopped. */
  public GroupDemoQueues(Sealer group, VerifyingKey key, int batchSize, String logger) {
    this.batchSize = batchSize;
    signer =
        SignQueue.builder(group)
            .maxBatch(batchSize)
            .linger(PATIENCE)
            .sealTimeout(PATIENCE.multipliedBy(2))
            .build();
    verifier = VerifyQueue.create(new TrustStore().add(SIGNER, key));
    log = Logger.getLogger(logger);
    usualLevel = log.getLevel();
    log.setLevel(Level.SEVERE);
  }

  /** Signs full batches, one at a time, then verifies them all and says so. */
  @CanIgnoreReturnValue
  public List<SignedMessage> signAndVerify(Shell shell, int batches) throws IOException {
    long sealsBefore = signer.stats().seals();
    List<SignedMessage> signed = new ArrayList<>();
    for (int batch = 0; batch < batches; batch++) {
      long first = signer.stats().signed();
      List<Message> messages =
          IntStream.range(0, batchSize)
              .mapToObj(i -> Message.of("message " + (first + i)))
              .toList();
      List<CompletableFuture<byte[]>> signatures =
          messages.stream().map(message -> signer.sign(message, "demo")).toList();
      for (int i = 0; i < batchSize; i++) {
        signed.add(SignedMessage.of(SIGNER, messages.get(i), signatures.get(i).join()));
      }
    }
    verifier.verifyAll(signed).forEach(CompletableFuture::join);
    shell.say(
        "Signed %,d messages in %d batches, and verified every one.",
        signed.size(), signer.stats().seals() - sealsBefore);
    return signed;
  }

  @Override
  public void close() {
    try (signer;
        verifier) {
      log.setLevel(usualLevel);
    }
  }
}
