package org.splicesig.cli.bundle;

import java.io.IOException;
import java.util.List;
import org.splicesig.RejectedException;
import org.splicesig.RejectedException.Reason;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.ContextOption;
import org.splicesig.cli.io.Input;
import org.splicesig.cli.io.LinePairs;
import org.splicesig.cli.io.Progress;
import org.splicesig.cli.io.Subcommand;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that reads lines together with their signatures and bundles. */
abstract class ConvertCommand extends Subcommand {
  @Option(
      names = "--lines",
      required = true,
      paramLabel = "FILE",
      description = "The lines that were signed; - is standard input.")
  private String lines = "";

  @Option(
      names = "--signatures",
      required = true,
      paramLabel = "SIGS",
      description = "Their signatures and bundles; - is standard input.")
  private String signatures = "";

  @Mixin private ContextOption contextOption = new ContextOption();

  interface Conversion {
    void convert(LinePairs pairs, byte[] context) throws IOException;
  }

  final void convert(String task, Conversion conversion) throws IOException {
    byte[] context = contextOption.bytes();
    try (Progress progress = new Progress(shell, task, List.of(lines));
        Input lineFile = progress.track(shell.open(lines));
        Input proofFile = shell.open(signatures);
        LinePairs pairs = new LinePairs(lineFile, proofFile)) {
      if (shell.terminal().showsOutput()) {
        progress.hide();
      }
      conversion.convert(pairs, context);
    }
  }

  /** Explains why the signature or bundle of these lines cannot be converted. */
  static CommandException unusable(String noun, long first, long last, RejectedException e) {
    String proof =
        "the " + noun + " of " + (first == last ? "line " + first : "lines " + first + "-" + last);
    return e.reason() == Reason.MISMATCH
        ? new CommandException(
            proof + " does not match: a line or the --context is not what was signed",
            "Give the signer's --context. 'splicesig verify' tells if only line ends changed.")
        : new CommandException(
            proof + " is " + e.reason(), "'splicesig inspect' says what is wrong with it.");
  }
}
