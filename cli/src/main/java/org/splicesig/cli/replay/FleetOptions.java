package org.splicesig.cli.replay;

import static org.splicesig.cli.io.Options.ifGiven;
import static org.splicesig.cli.io.Options.refuseTogether;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.FractionConverter;
import org.splicesig.replay.Scenario;
import org.splicesig.replay.result.StreamChoice;
import picocli.CommandLine.Option;

/** The arguments that describe the servers and the links between them. */
final class FleetOptions {
  private static final String BY_DOMAIN = "domain";

  @Option(
      names = "--servers",
      paramLabel = "N|domain",
      description =
          "Spread the users over N servers at random, or by the domain in their ids (default: by"
              + " domain if all have one, else 8).")
  private @Nullable String servers;

  @Option(names = "--seed", paramLabel = "N", description = "Seeds every choice (default: 1).")
  long seed = 1;

  @Option(
      names = "--stream",
      paramLabel = "WHAT",
      description = {
        "conversation (the default): sign each message once.",
        "server: sign it once for each destination."
      })
  private @Nullable StreamChoice stream;

  @Option(
      names = "--bundles",
      description = "Sign a list for each destination, in place of single messages.")
  private boolean bundles;

  @Option(names = "--max-gap", paramLabel = "TIME", description = "Shorten longer silences.")
  private @Nullable Duration maxGap;

  @Option(names = "--link-delay", paramLabel = "TIME", description = "Delay every delivery.")
  private Duration delay = Duration.ZERO;

  @Option(
      names = "--loss",
      paramLabel = "FRACTION",
      converter = FractionConverter.class,
      description = "Drop this fraction of them, such as 0.01 or 1%%.")
  private double loss;

  @Option(
      names = "--reorder",
      paramLabel = "FRACTION",
      converter = FractionConverter.class,
      description = "Hold this fraction back, by up to a second.")
  private double reorder;

  @Option(
      names = "--forge",
      paramLabel = "FRACTION",
      converter = FractionConverter.class,
      description = "Send a forgery before this fraction.")
  private double forge;

  void apply(Scenario scenario) throws CommandException {
    scenario.seed(seed).links(delay, loss, reorder, forge);
    refuseTogether(
        "--bundles",
        "--stream conversation",
        bundles && stream == StreamChoice.CONVERSATION,
        "A bundle's stream is its destination.");
    ifGiven(stream, scenario::stream);
    if (bundles) {
      scenario.bundles();
    }
    ifGiven(maxGap, scenario::maxGap);
    if (BY_DOMAIN.equalsIgnoreCase(servers)) {
      scenario.serversByDomain();
    } else if (servers != null && servers.matches("[0-9]{1,9}")) {
      scenario.servers(Integer.parseInt(servers));
    } else if (servers != null) {
      throw new CommandException(
          "--servers takes a number or 'domain', not '" + servers + "'",
          "To use a running service, give --server HOST:PORT.");
    }
  }
}
