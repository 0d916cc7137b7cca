package org.splicesig.cli.threshold;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.Input;
import org.splicesig.cli.io.Shell;
import org.splicesig.cli.io.Subcommand;
import org.splicesig.cli.keys.KeyLoader;
import org.splicesig.cli.keys.KeyPairFiles;
import org.splicesig.threshold.ThresholdMember;
import org.splicesig.threshold.ThresholdRoster;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "roster",
    description = "Build the list of a group's parties and coordinators, for its members.",
    footer = {
      "%nEvery member should compare the fingerprint that this and 'keygen' print.",
      ThresholdCommand.CAUTION,
      "%nExamples:",
      "  splicesig threshold roster --threshold 2 --out group.roster \\",
      "      north.member south.member west.member service.member"
    })
final class ThresholdRosterCommand extends Subcommand {
  @Mixin private ThresholdKeyOptions shape = new ThresholdKeyOptions();

  @Option(
      names = "--out",
      paramLabel = "FILE",
      required = true,
      description = "The file to write. It is never overwritten.")
  private String out = "";

  @Parameters(paramLabel = "FILE", arity = "1..*", description = "The .member files.")
  private List<String> files = new ArrayList<>();

  @Override
  protected void run() throws IOException {
    if (out.isEmpty() || out.equals(Input.STDIN)) {
      throw new CommandException("--out needs a file's name", "Try --out group.roster.");
    }
    List<ThresholdMember> members = new ArrayList<>();
    for (String file : files) {
      members.add(KeyLoader.load(shell, file, (content, none) -> ThresholdMember.parse(content)));
    }
    ThresholdRoster roster = shape.roster(members);
    KeyPairFiles.create(Path.of(out), roster::write);
    print(shell, roster);
    int parties = roster.parties().size();
    if (2 * roster.threshold() <= parties) {
      shell.note(
          "two sets of parties with none in common can each meet this threshold, so a coordinator"
              + " alone could keep two histories; with "
              + (parties / 2 + 1)
              + " or more it would need a party's help");
    }
  }

  static void print(Shell shell, ThresholdRoster roster) throws IOException {
    shell.println("fingerprint: " + roster.fingerprint());
    shell.println(
        "group:       %d of %d, %s, %s parameters"
            .formatted(
                roster.threshold(),
                roster.parties().size(),
                roster.algorithm(),
                roster.parameters()));
    for (ThresholdMember party : roster.parties()) {
      shell.println("party:       " + party);
    }
    for (ThresholdMember coordinator : roster.coordinators()) {
      shell.println("coordinator: " + coordinator.name());
    }
  }
}
