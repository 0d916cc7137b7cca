package org.splicesig.cli.threshold;

import static org.splicesig.cli.io.Options.ifGiven;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.splicesig.cli.io.Subcommand;
import org.splicesig.cli.keys.KeyLoader;
import org.splicesig.cli.serve.Banner;
import org.splicesig.cli.serve.ForegroundServer;
import org.splicesig.threshold.ThresholdParty;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs a party until it is signalled to stop. */
@Command(
    name = "serve",
    description = "Run a party, which checks each head and helps to sign it.",
    customSynopsis = "splicesig threshold serve --key KEY --roster FILE [OPTIONS]",
    footer = {
      "%nIt keeps north.bans, north.checks and north.journal beside north.share, and",
      "answers only the roster's members, over mutual TLS.",
      ThresholdCommand.CAUTION,
      "%nExamples:",
      "  splicesig threshold serve --key north.key --roster group.roster",
      "%nSIGTERM and SIGINT answer what was accepted, then exit with 0."
    })
final class ThresholdServeCommand extends Subcommand {
  @Mixin private PartyOptions party = new PartyOptions();

  @Option(
      names = "--tolerance",
      paramLabel = "TIME",
      description = "How far a head's time may be from this clock (default: 30s).")
  private @Nullable Duration tolerance;

  @Option(
      names = "--ban",
      paramLabel = "NAME",
      description = "Never sign with this party again. Nothing lifts a ban.")
  private List<String> bans = new ArrayList<>();

  @Option(
      names = "--pardon",
      paramLabel = "NAME",
      description =
          "Go on with a party that was being checked at a crash which it did not cause. Each may have 8.")
  private List<String> pardons = new ArrayList<>();

  @Option(
      names = "--recreate",
      description =
          "Start although the bans or the journal is lost. Repeat each old ban with --ban.")
  private boolean recreate;

  @Override
  protected void run() throws IOException, InterruptedException {
    PartyOptions.explained(this::serve);
  }

  private void serve() throws IOException, InterruptedException {
    Path share = party.share();
    ThresholdParty.Builder builder =
        ThresholdParty.builder(party.roster(shell), party.identity(shell), share)
            .passphrase(() -> KeyLoader.passphrase(shell, share.toString()));
    ifGiven(party.listen, builder::listen);
    ifGiven(tolerance, builder::tolerance);
    if (recreate) {
      builder.recreate();
    }
    bans.forEach(builder::ban);
    pardons.forEach(builder::pardon);
    ForegroundServer.run(shell, () -> started(builder.start()));
  }

  private static ForegroundServer.Started started(ThresholdParty party) {
    String banner =
        Banner.listening(party.address())
            + "\nholding a share of the "
            + party.publicKey()
            + " (experimental and unaudited)"
            + (party.banned().isEmpty() ? "" : "\nbanned: " + String.join(", ", party.banned()));
    return new ForegroundServer.Started(banner, () -> {}, party::close);
  }
}
