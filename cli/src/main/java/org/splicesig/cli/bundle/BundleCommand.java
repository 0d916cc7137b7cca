package org.splicesig.cli.bundle;

import picocli.CommandLine.Command;

/** Groups the commands that convert between bundles and ordinary signatures. */
@Command(
    name = "bundle",
    description = "Turn lines' signatures into bundles, or back. This needs no key.",
    subcommands = {PackCommand.class, ExtractCommand.class},
    footer = {
      "%nExamples:",
      "  splicesig bundle pack --lines app.log --signatures app.sigs > app.bundles",
      "  splicesig bundle extract --lines app.log --signatures app.bundles --out x 7"
    })
public final class BundleCommand {
  private BundleCommand() {}
}
