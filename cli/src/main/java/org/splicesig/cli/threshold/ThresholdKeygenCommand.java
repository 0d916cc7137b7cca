package org.splicesig.cli.threshold;

import static org.splicesig.cli.io.Options.ifGiven;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.Options;
import org.splicesig.cli.io.Subcommand;
import org.splicesig.cli.keys.KeyPairFiles;
import org.splicesig.cli.keys.Passphrases;
import org.splicesig.internal.io.DurableFiles;
import org.splicesig.internal.io.Wording;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.VerifyingKey;
import org.splicesig.threshold.Ceremony;
import org.splicesig.threshold.ThresholdRoster;
import org.splicesig.threshold.trial.TrialGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs key generation as one party or, for a trial, as all the parties. */
@Command(
    name = "keygen",
    description = "Make the group's key, as a share for each party and an ordinary .pub.",
    customSynopsis = {
      "splicesig threshold keygen --key KEY --roster FILE [OPTIONS]",
      "       splicesig threshold keygen --threshold N --parties N --out DIR [OPTIONS]"
    },
    footer = {
      "%nEvery party runs the first form on its own machine, at about the same time.",
      "The second is for trials: it makes every member's files here, in a new directory.",
      ThresholdCommand.CAUTION,
      "%nExamples:",
      "  splicesig threshold keygen --key north.key --roster group.roster",
      "  splicesig threshold keygen --threshold 2 --parties 3 --out trial"
    })
final class ThresholdKeygenCommand extends Subcommand {
  private static final int MAX_PARTIES = 32;

  @Mixin private PartyOptions party = new PartyOptions();

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "How long to wait for the other parties (default: 10m).")
  private @Nullable Duration timeout;

  @Option(
      names = "--out",
      paramLabel = "PATH",
      description =
          "The public key's file: group.pub for group.roster. For a trial, the directory.")
  private @Nullable Path out;

  @Option(
      names = "--encrypt",
      description = "Encrypt the share, with a passphrase from SPLICESIG_PASSPHRASE or a prompt.")
  private boolean encrypt;

  @Option(
      names = "--parties",
      paramLabel = "N",
      description = "For a trial: how many parties, from 2 to 32.")
  private @Nullable Integer parties;

  @Mixin private ThresholdKeyOptions shape = new ThresholdKeyOptions();

  private char[] passphrase = {};

  @Override
  protected void run() throws IOException, InterruptedException {
    boolean trial = parties != null || shape.isGiven();
    if (trial && (party.isGiven() || timeout != null)) {
      throw new CommandException(
          "a party's options cannot be combined with a trial's",
          "The roster has the threshold, parties, algorithm and parameters.");
    }
    try {
      PartyOptions.explained(trial ? this::asAll : this::asOne);
    } finally {
      Arrays.fill(passphrase, '\0');
    }
  }

  private void asOne() throws IOException, InterruptedException {
    ThresholdRoster roster = party.roster(shell);
    Path share = party.share();
    Path pub = out != null ? out : Options.beside(party.rosterFile(), ".roster", ".pub", "--out");
    Ceremony ceremony = Ceremony.of(roster, party.identity(shell), share).onProgress(shell::note);
    KeyPairFiles.requireAbsent(pub);
    if (!Files.isWritable(pub.toAbsolutePath().resolveSibling("."))) {
      throw new CommandException(
          "cannot write " + pub, "Check that its directory exists and is writable.");
    }
    ifGiven(party.listen, ceremony::listen);
    ifGiven(timeout, ceremony::timeout);
    if (encrypt) {
      passphrase = Passphrases.choose(shell, share.toString());
      ceremony.passphrase(passphrase);
    }
    ThresholdRosterCommand.print(shell, roster);
    shell.out().flush();
    VerifyingKey key = ceremony.run();
    shell.println("key id:      " + key.id() + " (" + key.algorithm() + ")");
    shell.println("share:       " + Wording.printable(share + (encrypt ? " (encrypted)" : "")));
    publish(key, pub);
    shell.println("public key:  " + Wording.printable(pub.toString()));
  }

  /** Writes the public key, unless a party that shares this directory already wrote it. */
  private static void publish(VerifyingKey key, Path file) throws IOException {
    try {
      KeyFiles.write(key, file);
    } catch (IOException e) {
      if (!(e instanceof FileAlreadyExistsException
          && KeyFiles.readVerifyingKey(file).equals(key))) {
        throw new CommandException(
            CommandException.writing(file.toString(), e).getMessage(),
            "The key was made, and the share is stored. Copy a .pub with the key id above from another party.");
      }
    }
  }

  private void asAll() throws IOException {
    if (parties == null || out == null) {
      throw new CommandException(
          "a trial needs --threshold, --parties and --out",
          "Try --threshold 2 --parties 3 --out trial.");
    }
    if (parties < 2 || parties > MAX_PARTIES) {
      throw new CommandException("--parties must be from 2 to " + MAX_PARTIES, "Try --parties 3.");
    }
    Path directory = out;
    KeyPairFiles.requireAbsent(directory);
    TrialGroup group = new TrialGroup(directory, parties);
    ThresholdRoster roster = shape.roster(group.members);
    if (encrypt) {
      passphrase = Passphrases.choose(shell, directory.toString());
    }
    DurableFiles.createPrivateDirectories(directory);
    VerifyingKey key = group.write(roster, passphrase);
    ThresholdRosterCommand.print(shell, roster);
    shell.println("key id:      " + key.id() + " (" + key.algorithm() + ")");
    shell.println(
        "public key:  " + Wording.printable(directory.resolve(TrialGroup.PUBLIC_KEY).toString()));
    shell.println("In that directory, run:");
    for (int i = 0; i < group.parties.size(); i++) {
      shell.println(
          "  splicesig threshold serve --key %s.key --roster %s &"
              .formatted(TrialGroup.name(i), TrialGroup.ROSTER));
    }
    shell.println("  splicesig serve --config " + TrialGroup.COORDINATOR + ".yaml");
    shell.note("every share is on this machine, so use this key only for trials");
  }
}
