package org.splicesig.cli.threshold;

import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.Subcommand;
import org.splicesig.cli.keys.MemberFiles;
import org.splicesig.threshold.ThresholdIdentity;
import org.splicesig.threshold.ThresholdMember;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "identity",
    description = "Make a member's identity: PREFIX.key, for its owner only, and PREFIX.member.",
    footer = {
      "%nSend PREFIX.member to whoever builds the roster. Neither file is ever overwritten.",
      ThresholdCommand.CAUTION,
      "%nExamples:",
      "  splicesig threshold identity --name north --address north.example:50071",
      "  splicesig threshold identity --name service --coordinator"
    })
final class IdentityCommand extends Subcommand {
  @Mixin private MemberFiles files = new MemberFiles();

  @Option(
      names = "--address",
      paramLabel = "HOST:PORT",
      description = "For a party: where the other members reach it.")
  private @Nullable String address;

  @Option(
      names = "--coordinator",
      description = "For a service that asks for seals, and holds no share.")
  private boolean coordinator;

  @Override
  protected void run() throws IOException {
    if (coordinator == (address != null)) {
      throw new CommandException(
          "give either --address or --coordinator",
          "A party has an address, and a coordinator has none.");
    }
    ThresholdIdentity identity = ThresholdIdentity.generate();
    ThresholdMember member =
        files.member(
            name -> address == null ? identity.coordinator(name) : identity.party(name, address));
    files.write(shell, member, identity::write, identity::write, member::write);
  }
}
