package org.splicesig.cli.witness;

import static org.splicesig.cli.demo.GroupDemoQueues.PATIENCE;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.splicesig.RejectedException;
import org.splicesig.SignatureInfo;
import org.splicesig.cli.demo.GroupDemoQueues;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.DemoDirectory;
import org.splicesig.cli.io.Shell;
import org.splicesig.cosign.Absence;
import org.splicesig.cosign.Member;
import org.splicesig.cosign.Roster;
import org.splicesig.cosign.WitnessGroup;
import org.splicesig.cosign.sim.LoopbackWitnesses;
import org.splicesig.verify.SignedMessage;

/** One run of the witness demo, and what it prints. */
record WitnessDemo(Shell shell, LoopbackWitnesses members, Roster roster, GroupDemoQueues queues) {
  private static final int BATCHES = 10;
  private static final int BATCH = 500;
  private static final int STOPPED = 3;

  static void run(Shell shell) throws IOException {
    Set<Absence> absences = ConcurrentHashMap.newKeySet();

    try (DemoDirectory journals = new DemoDirectory("witness-demo");
        LoopbackWitnesses members = new LoopbackWitnesses();
        WitnessGroup group =
            members
                .start(journals.directory())
                .patience(PATIENCE)
                .timeout(PATIENCE)
                .onAbsence(absences::add)
                .build();
        GroupDemoQueues queues =
            new GroupDemoQueues(
                group, group.publicKey().withoutAddresses(), BATCH, "org.splicesig.witness")) {
      new WitnessDemo(shell, members, group.publicKey(), queues).show(absences);
    }
  }

  private void show(Set<Absence> absences) throws IOException {
    shell.say("Started an authority and %d witnesses on loopback.", roster.members().size() - 1);
    shell.say("A seal needs the authority, and %d members in all.\n", roster.threshold());
    signAndVerify();
    members.stop(STOPPED);
    shell.say("\nStopped %s.\n", LoopbackWitnesses.name(STOPPED));
    signAndVerify();
    List<String> absent = absences.stream().map(WitnessDemo::describe).distinct().toList();
    expect(
        !absent.isEmpty() && absences.stream().allMatch(absence -> absence.member() == STOPPED),
        "the leader reported as absent " + absent);
    shell.say("  Absent: %s", String.join(", ", absent));
    shell.say(
        "\nIn all: %,d messages, %d seals, and %d pairing checks to verify them.",
        queues.verifier.stats().valid(),
        queues.signer.stats().seals(),
        queues.verifier.stats().publicKeyChecks());
    shell.say("Each seal vouches for the batches before it, so one check covers many.");
  }

  private void signAndVerify() throws IOException {

    List<String> present = members.present();
    for (SignedMessage each : queues.signAndVerify(shell, BATCHES)) {
      List<String> signers = signers(each.signature());
      expect(signers.equals(present), "a seal was made by " + signers);
    }
    shell.say("  Sealed by %d: %s", present.size(), String.join(", ", present));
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
}
