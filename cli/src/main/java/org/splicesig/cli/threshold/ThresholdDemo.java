package org.splicesig.cli.threshold;

import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.splicesig.Message;
import org.splicesig.SignQueue;
import org.splicesig.cli.io.DemoDirectory;
import org.splicesig.cli.io.Shell;
import org.splicesig.keys.TrustStore;
import org.splicesig.keys.VerifyingKey;
import org.splicesig.threshold.ThresholdGroup;
import org.splicesig.threshold.ThresholdParty;
import org.splicesig.threshold.ThresholdRoster;
import org.splicesig.threshold.trial.TrialGroup;
import org.splicesig.verify.SignedMessage;
import org.splicesig.verify.VerifyQueue;

/** One run of the threshold demo, and what it prints. */
final class ThresholdDemo implements AutoCloseable {
  private static final int PARTIES = 3;
  private static final int BATCHES = 5;
  private static final int BATCH = 10_000;
  private static final String SIGNER = "demo";

  /** Generous, so that a party slowed by a cold JVM is not mistaken for the stopped one. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final Shell shell;
  private final Map<String, ThresholdParty> running = new HashMap<>();

  private ThresholdDemo(Shell shell) {
    this.shell = shell;
  }

  static void run(Shell shell) throws IOException {
    // Silence the library's warning, since the demo itself says which party was stopped.
    Logger log = Logger.getLogger("org.splicesig.threshold");
    Level usual = log.getLevel();
    log.setLevel(Level.SEVERE);
    try (DemoDirectory demoDirectory = new DemoDirectory("threshold-demo");
        ThresholdDemo demo = new ThresholdDemo(shell)) {
      demo.show(new TrialGroup(demoDirectory.directory(), PARTIES));
    } finally {
      log.setLevel(usual);
    }
  }

  private void show(TrialGroup trial) throws IOException {
    say("Threshold signing is experimental and unaudited.\n");
    ThresholdRoster roster = ThresholdRoster.of(2, trial.members);
    VerifyingKey key = trial.write(roster, new char[0]);
    say("Made the " + key + " as three shares. Its private key was never computed.");
    for (int i = 0; i < PARTIES; i++) {
      running.put(
          TrialGroup.name(i),
          ThresholdParty.builder(roster, trial.parties.get(i), trial.share(i)).start());
    }
    say("Started three parties on loopback, over mutual TLS. Any two can seal.\n");
    try (ThresholdGroup group =
            ThresholdGroup.builder(roster, trial.coordinator, key)
                .patience(PATIENCE)
                .timeout(PATIENCE)
                .build();
        SignQueue signer =
            SignQueue.builder(group)
                .maxBatch(BATCH)
                .linger(PATIENCE)
                .sealsInFlight(1)
                .sealTimeout(PATIENCE.multipliedBy(2))
                .build();
        VerifyQueue verifier = VerifyQueue.create(new TrustStore().add(SIGNER, key))) {
      signAndVerify(group, signer, verifier);
      String stopped = group.lastSigners().get(0);
      Objects.requireNonNull(running.remove(stopped)).close();
      say("\nStopped " + stopped + ".\n");
      signAndVerify(group, signer, verifier);
      say(
          String.format(
              Locale.ROOT,
              "\nIn all: %,d messages and %d seals. The verifier knew only an ordinary public key.",
              verifier.stats().valid(),
              signer.stats().seals()));
    }
  }

  private void signAndVerify(ThresholdGroup group, SignQueue signer, VerifyQueue verifier)
      throws IOException {
    long sealsBefore = signer.stats().seals();
    long first = signer.stats().signed();
    List<Message> messages =
        IntStream.range(0, BATCHES * BATCH)
            .mapToObj(i -> Message.of("message " + (first + i)))
            .toList();
    List<CompletableFuture<byte[]>> signatures =
        messages.stream().map(message -> signer.sign(message, "demo")).toList();
    verifier
        .verifyAll(
            IntStream.range(0, messages.size())
                .mapToObj(i -> SignedMessage.of(SIGNER, messages.get(i), signatures.get(i).join()))
                .toList())
        .forEach(CompletableFuture::join);
    say(
        String.format(
            Locale.ROOT,
            "Signed %,d messages in %d batches, and verified every one.\n  Sealed by %s",
            messages.size(),
            signer.stats().seals() - sealsBefore,
            String.join(" and ", group.lastSigners())));
  }

  private void say(String line) throws IOException {
    shell.println(line);
    shell.out().flush();
  }

  @Override
  public void close() {
    running.values().forEach(ThresholdParty::close);
  }
}
