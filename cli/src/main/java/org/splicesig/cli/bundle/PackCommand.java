package org.splicesig.cli.bundle;

import java.io.IOException;
import org.splicesig.cli.io.Base64LineWriter;
import org.splicesig.cli.io.BundleJoiner;
import org.splicesig.cli.io.Options;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "pack",
    description = "Print bundles in place of lines' ordinary signatures.",
    footer = {
      "%nBundles in SIGS are copied. The hashes are checked, but no seal is: verify the output"
          + " before you delete SIGS.",
      "%nExamples:",
      "  splicesig bundle pack --lines app.log --signatures app.sigs > app.bundles"
    })
final class PackCommand extends ConvertCommand {
  @Option(
      names = "--bundle",
      paramLabel = "N",
      description = "The lines in each bundle (default: 256). One changed line fails them all.")
  private long bundle = 256;

  @Override
  protected void run() throws IOException {
    int bundleLines = Options.bundleLines(bundle);
    Base64LineWriter out = new Base64LineWriter(shell.out());
    BundleJoiner joiner = new BundleJoiner((bytes, lines) -> out.write(bytes));
    convert(
        "Packing", (pairs, context) -> new LinePacker(pairs, context, bundleLines, joiner).run());
  }
}
