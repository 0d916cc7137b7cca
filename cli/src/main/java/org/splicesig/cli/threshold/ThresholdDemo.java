package org.splicesig.cli.threshold;

import static org.splicesig.cli.demo.GroupDemoQueues.PATIENCE;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.splicesig.cli.demo.GroupDemoQueues;
import org.splicesig.cli.io.DemoDirectory;
import org.splicesig.cli.io.Shell;
import org.splicesig.keys.VerifyingKey;
import org.splicesig.threshold.ThresholdGroup;
import org.splicesig.threshold.ThresholdParty;
import org.splicesig.threshold.ThresholdRoster;
import org.splicesig.threshold.trial.TrialGroup;

/** One run of the threshold demo, and what it prints. */
final class ThresholdDemo {
  private static final int PARTIES = 3;
  private static final int BATCHES = 5;
  private static final int BATCH = 10_000;

  private ThresholdDemo() {}

  static void run(Shell shell) throws IOException {
    Map<String, ThresholdParty> running = new HashMap<>();
    try (DemoDirectory files = new DemoDirectory("threshold-demo")) {
      try {
        show(shell, new TrialGroup(files.directory(), PARTIES), running);
      } finally {
        running.values().forEach(ThresholdParty::close);
      }
    }
  }

  private static void show(Shell shell, TrialGroup trial, Map<String, ThresholdParty> running)
      throws IOException {
    shell.say("Threshold signing is experimental and unaudited.\n");
    ThresholdRoster roster = ThresholdRoster.of(2, trial.members);
    VerifyingKey key = trial.write(roster, new char[0]);
    shell.say("Made the %s as three shares. Its private key was never computed.", key);
    for (int i = 0; i < PARTIES; i++) {
      running.put(
          TrialGroup.name(i),
          ThresholdParty.builder(roster, trial.parties.get(i), trial.share(i)).start());
    }
    shell.say("Started three parties on loopback, over mutual TLS. Any two can seal.\n");
    try (ThresholdGroup group =
            ThresholdGroup.builder(roster, trial.coordinator, key)
                .patience(PATIENCE)
                .timeout(PATIENCE)
                .build();
        GroupDemoQueues queues =
            new GroupDemoQueues(group, key, BATCH, "org.splicesig.threshold")) {
      queues.signAndVerify(shell, BATCHES);
      shell.say("  Sealed by %s", String.join(" and ", group.lastSigners()));
      String stopped = group.lastSigners().get(0);
      Objects.requireNonNull(running.remove(stopped)).close();
      shell.say("\nStopped %s.\n", stopped);
      queues.signAndVerify(shell, BATCHES);
      shell.say("  Sealed by %s", String.join(" and ", group.lastSigners()));
      shell.say(
          "\nIn all: %,d messages and %d seals. The verifier knew only an ordinary public key.",
          queues.verifier.stats().valid(), queues.signer.stats().seals());
    }
  }
}
