package org.splicesig.cli.witness;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.splicesig.cli.inspect.RosterView;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.Input;
import org.splicesig.cli.io.Subcommand;
import org.splicesig.cli.keys.KeyLoader;
import org.splicesig.cli.keys.KeyPairFiles;
import org.splicesig.cosign.Member;
import org.splicesig.cosign.Roster;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "roster",
    description = "Build a group's roster, which verifiers use as its public key.",
    footer = {
      "%nThe roster's id depends on the threshold and on the members' keys, in order.",
      "%nExamples:",
      "  splicesig witness roster --threshold 2 --out group.roster \\",
      "      authority.member alice.member bob.member",
      "  splicesig witness roster --no-addresses --out group.pub group.roster"
    })
final class RosterCommand extends Subcommand {
  @Option(
      names = "--threshold",
      paramLabel = "N",
      description = "How many members must sign, counting the authority: from 2 to all.")
  private @Nullable Integer threshold;

  @Option(
      names = "--out",
      paramLabel = "FILE",
      required = true,
      description = "The file to write. It is never overwritten.")
  private String out = "";

  @Option(names = "--no-addresses", description = "Leave out the addresses, for verifiers.")
  private boolean noAddresses;

  @Parameters(
      paramLabel = "FILE",
      arity = "1..*",
      description = "The .member files, the authority's first; or one roster, to copy.")
  private List<String> files = new ArrayList<>();

  @Override
  protected void run() throws IOException {
    if (out.isEmpty() || out.equals(Input.STDIN)) {
      throw new CommandException("--out needs a file's name", "Try --out group.roster.");
    }
    Roster full = files.size() == 1 ? copy(files.get(0)) : build();
    Roster roster = noAddresses ? full.withoutAddresses() : full;
    KeyPairFiles.create(Path.of(out), roster::write);
    RosterView.print(shell, roster);
    long unreachable = full.members().stream().skip(1).filter(m -> m.address().isEmpty()).count();
    if (unreachable > 0 && !noAddresses) {
      shell.note(
          "witnesses with no address cannot be asked to sign: "
              + unreachable
              + "; add HOST:PORT to the end of their lines");
    }
    int forkProof = (full.members().size() + 3) / 2;
    if (full.threshold() < forkProof) {
      shell.note(
          "two sets of witnesses with none in common can each meet this threshold, so the authority"
              + " alone could keep two histories; with "
              + forkProof
              + " or more it would need a witness's help");
    }
  }

  private Roster copy(String file) throws IOException {
    Object found =
        KeyLoader.load(
            shell,
            file,
            (content, none) ->
                Roster.isRosterFile(content) ? Roster.parse(content) : Member.parse(content));
    if (!(found instanceof Roster roster)) {
      throw new CommandException(
          "a roster needs at least two members", "Name the authority's file, then the witnesses'.");
    }
    if (threshold != null && threshold != roster.threshold()) {
      throw new CommandException(
          file + " has the threshold " + roster.threshold() + ", and another makes another key",
          "Leave out --threshold, or build a new roster from the .member files.");
    }
    return roster;
  }

  private Roster build() throws IOException {
    if (threshold == null) {
      throw new CommandException(
          "a new roster needs --threshold", "Say how many must sign, counting the authority.");
    }
    int needed = threshold;
    List<Member> members = new ArrayList<>();
    for (String file : files) {
      members.add(KeyLoader.load(shell, file, (content, none) -> Member.parse(content)));
    }
    try {
      return Roster.of(needed, members);
    } catch (IllegalArgumentException e) {
      throw new CommandException(e, "Check --threshold, and name each member once.");
    }
  }
}
