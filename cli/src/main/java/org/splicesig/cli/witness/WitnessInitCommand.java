package org.splicesig.cli.witness;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.Input;
import org.splicesig.cli.io.Subcommand;
import org.splicesig.cli.keys.KeyLoader;
import org.splicesig.cosign.Roster;
import org.splicesig.cosign.Witness;
import org.splicesig.internal.io.Wording;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Creates a new witness's journal. This is not an option of {@code serve}, because an option left
 * in a start-up script would silently replace a lost journal with an empty one.
 */
@Command(
    name = "init",
    description = "Make a witness's empty journal, once, before its first start.",
    footer = {
      "%nNever use it in place of a lost journal, or in a start-up script: a witness",
      "that forgot what it has signed could cosign a fork.",
      "%nExamples:",
      "  splicesig witness init --roster group.roster alice.journal"
    })
final class WitnessInitCommand extends Subcommand {
  @Option(
      names = "--roster",
      paramLabel = "FILE",
      required = true,
      description = "The group's roster.")
  private String roster = "";

  @Parameters(
      paramLabel = "JOURNAL",
      description = "The file to make. 'serve' looks for alice.journal beside alice.key.")
  private String journal = "";

  @Override
  protected void run() throws IOException {
    if (journal.isEmpty() || journal.equals(Input.STDIN)) {
      throw new CommandException("a journal needs a file's name", "Try alice.journal.");
    }
    Roster group = KeyLoader.roster(shell, roster);
    try {
      Witness.createJournal(group, Path.of(journal));
    } catch (FileAlreadyExistsException e) {
      throw new CommandException(
          journal + " already exists, and a journal is never overwritten",
          "Start the witness with it, or choose another name for a new roster's journal.");
    } catch (IOException e) {
      throw CommandException.writing(journal, e);
    }
    shell.println("key id:  " + group.id());
    shell.println("journal: " + Wording.printable(journal));
  }
}
