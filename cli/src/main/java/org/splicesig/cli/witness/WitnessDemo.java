package org.splicesig.cli.witness;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.splicesig.Message;
import org.splicesig.RejectedException;
import org.splicesig.SignQueue;
import org.splicesig.SignatureInfo;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.DemoDirectory;
import org.splicesig.cli.io.Shell;
import org.splicesig.cosign.Absence;
import org.splicesig.cosign.Member;
import org.splicesig.cosign.Roster;
import org.splicesig.cosign.WitnessGroup;
import org.splicesig.cosign.sim.LoopbackWitnesses;
import org.splicesig.keys.TrustStore;
import org.splicesig.verify.SignedMessage;
import org.splicesig.verify.VerifyQueue;

/** One run of the witness demo, and what it prints. */
final class WitnessDemo {
  private static final int BATCHES = 10;
  private static final int BATCH = 500;
  private static final int STOPPED = 3;
  private static final String SIGNER = "demo";

  /** Generous, so that a member slowed by a cold JVM is not reported as absent. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final Shell shell;
  private final LoopbackWitnesses members;
  private final Roster roster;
  private final SignQueue signer;
  private final VerifyQueue verifier;

  private WitnessDemo(
      Shell shell,
      LoopbackWitnesses members,
      Roster roster,
      SignQueue signer,
      VerifyQueue verifier) {
    this.shell = shell;
    this.members = members;
    this.roster = roster;
    this.signer = signer;
    this.verifier = verifier;
  }

  static void run(Shell shell) throws IOException {
    Set<Absence> absences = ConcurrentHashMap.newKeySet();
    // Silence the library's warning, since the demo itself reports the absent witness.
    Logger log = Logger.getLogger("org.splicesig.witness");
    Level usual = log.getLevel();
    log.setLevel(Level.SEVERE);
    TrustStore trust = new TrustStore();
    try (DemoDirectory journals = new DemoDirectory("witness-demo");
        LoopbackWitnesses members = new LoopbackWitnesses();
        WitnessGroup group =
            members
                .start(journals.directory())
                .patience(PATIENCE)
                .timeout(PATIENCE)
                .onAbsence(absences::add)
                .build();
        SignQueue signer =
            SignQueue.builder(group)
                .maxBatch(BATCH)
                .linger(PATIENCE)
                .sealTimeout(PATIENCE.multipliedBy(2))
                .build();
        VerifyQueue verifier = VerifyQueue.create(trust)) {
      trust.add(SIGNER, group.publicKey().withoutAddresses());
      new WitnessDemo(shell, members, group.publicKey(), signer, verifier).show(absences);
    } finally {
      log.setLevel(usual);
    }
  }

  private void show(Set<Absence> absences) throws IOException {
    say("Started an authority and " + (roster.members().size() - 1) + " witnesses on loopback.");
    say("A seal needs the authority, and " + roster.threshold() + " members in all.\n");
    signAndVerify();

    members.stop(STOPPED);
    say("\nStopped " + LoopbackWitnesses.name(STOPPED) + ".\n");
    signAndVerify();
    List<String> absent = absences.stream().map(WitnessDemo::describe).distinct().toList();
    expect(
        !absent.isEmpty() && absences.stream().allMatch(absence -> absence.member() == STOPPED),
        "the leader reported as absent " + absent);
    say("  Absent: " + String.join(", ", absent));

    say(
        String.format(
            Locale.ROOT,
            "\nIn all: %,d messages, %d seals, and %d pairing checks to verify them.",
            verifier.stats().valid(),
            signer.stats().seals(),
            verifier.stats().publicKeyChecks()));
    say("Each seal vouches for the batches before it, so one check covers many.");
  }

  private void signAndVerify() throws IOException {
    long sealsBefore = signer.stats().seals();
    List<SignedMessage> signed = new ArrayList<>();
    for (int batch = 0; batch < BATCHES; batch++) {
      long first = signer.stats().signed();
      List<Message> messages =
          IntStream.range(0, BATCH).mapToObj(i -> Message.of("message " + (first + i))).toList();
      List<CompletableFuture<byte[]>> signatures =
          messages.stream().map(message -> signer.sign(message, "demo")).toList();
      for (int i = 0; i < BATCH; i++) {
        signed.add(SignedMessage.of(SIGNER, messages.get(i), signatures.get(i).join()));
      }
    }
    verifier.verifyAll(signed).forEach(CompletableFuture::join);
    List<String> present = members.present();
    for (SignedMessage each : signed) {
      List<String> signers = signers(each.signature());
      expect(signers.equals(present), "a seal was made by " + signers);
    }
    say(
        String.format(
            Locale.ROOT,
            "Signed %,d messages in %d batches, and verified every one.",
            signed.size(),
            signer.stats().seals() - sealsBefore));
    say("  Sealed by " + present.size() + ": " + String.join(", ", present));
  }

  private List<String> signers(byte[] signature) throws CommandException {
    try {
      byte[] seal = SignatureInfo.parse(signature).seal();
      return roster.signers(seal).stream().map(Member::name).toList();
    } catch (RejectedException e) {
      throw CommandException.of(e);
    }
  }

  private static String describe(Absence absence) {
    String cause = absence.cause().name().toLowerCase(Locale.ROOT);
    return LoopbackWitnesses.name(absence.member()) + " (" + cause + ")";
  }

  private static void expect(boolean right, String otherwise) throws CommandException {
    if (!right) {
      throw new CommandException("the demo went wrong: " + otherwise, "Please report this.");
    }
  }

  private void say(String line) throws IOException {
    shell.println(line);
    shell.out().flush();
  }
}
