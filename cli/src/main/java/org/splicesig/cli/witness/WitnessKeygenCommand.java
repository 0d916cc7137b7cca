package org.splicesig.cli.witness;

import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.splicesig.cli.io.Subcommand;
import org.splicesig.cli.keys.MemberFiles;
import org.splicesig.cosign.Member;
import org.splicesig.cosign.WitnessKey;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "keygen",
    description = "Make a member's key: PREFIX.key, for its owner only, and PREFIX.member.",
    footer = {
      "%nSend PREFIX.member to whoever builds the roster. Neither file is ever overwritten.",
      "%nExamples:",
      "  splicesig witness keygen --name alice --address alice.example:7443"
    })
final class WitnessKeygenCommand extends Subcommand {
  @Mixin private MemberFiles files = new MemberFiles();

  @Option(
      names = "--address",
      paramLabel = "HOST:PORT",
      description = "Where the other members reach this one.")
  private @Nullable String address;

  @Override
  protected void run() throws IOException {
    WitnessKey key = WitnessKey.generate();
    Member member = files.member(name -> key.member(name, address));
    files.write(shell, member, key::write, key::write, member::write);
  }
}
