package org.splicesig.cli.bundle;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.splicesig.Bundle;
import org.splicesig.MessageList;
import org.splicesig.RejectedException;
import org.splicesig.cli.io.Base64LineWriter;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.LinePairs;
import org.splicesig.cli.io.MessageListBuilder;
import org.splicesig.internal.HashChecker;
import org.splicesig.internal.io.Wording;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "extract",
    description = "Give chosen lines ordinary signatures, which verify without the other lines.",
    footer = {
      "%nThe signatures are printed in the order of the file. To hand a line to somebody, use"
          + " --out, and tell them any --context. The hashes are checked, but no seal is.",
      "%nExamples:",
      "  splicesig bundle extract --lines app.log --signatures app.bundles --out x 7",
      "  splicesig verify --key alice.pub x-7",
      "  splicesig bundle extract --lines app.log --signatures app.bundles 1- > sigs"
    })
final class ExtractCommand extends ConvertCommand {
  @Parameters(
      arity = "1..*",
      split = ",",
      hideParamSyntax = true,
      paramLabel = "LINE...",
      description = "A line's number, from 1; a range such as 10-20; or 30- for the rest.")
  private List<String> words = new ArrayList<>();

  @Option(
      names = "--out",
      paramLabel = "PREFIX",
      description = "Write each line N as the file PREFIX-N, and its signature as PREFIX-N.sig.")
  private @Nullable String prefix;

  private final HashChecker hashes = new HashChecker();

  @Override
  protected void run() throws IOException {
    ChosenLines chosen = new ChosenLines(words);
    try (LineFiles files = prefix == null ? null : new LineFiles(prefix)) {
      convert("Extracting", (pairs, context) -> extract(pairs, context, chosen, files));
      if (files != null) {
        shell.println(files.summary());
      }
    }
  }

  /** Hashes only the lines that share a bundle with a chosen one, and stops after the last. */
  private void extract(
      LinePairs pairs, byte[] context, ChosenLines chosen, @Nullable LineFiles files)
      throws IOException {
    Base64LineWriter out = new Base64LineWriter(shell.out());
    long next = chosen.atOrAfter(1);
    for (LinePairs.Proof proof; next != ChosenLines.END && (proof = pairs.nextProof()) != null; ) {
      if (next > proof.last()) {
        continue;
      }
      List<byte[]> signatures = expand(proof, read(pairs, chosen, files).withContext(context));
      for (; next <= proof.last(); next = chosen.atOrAfter(next + 1)) {
        byte[] signature = signatures.get((int) (next - proof.first()));
        if (files == null) {
          out.write(signature);
        } else {
          files.writeSignature(signature);
        }
      }
    }
    if (pairs.lineNumber() < chosen.highestNamed()) {
      throw new CommandException(
          ("there is no line " + chosen.highestNamed())
              + (": the input has " + Wording.count(pairs.lineNumber(), "line")),
          "Check the number, and that both files are complete.");
    }
  }

  private static MessageList read(LinePairs pairs, ChosenLines chosen, @Nullable LineFiles files)
      throws IOException {
    MessageListBuilder lines = new MessageListBuilder();
    while (pairs.nextLine()) {
      long number = pairs.lineNumber();
      if (files != null && chosen.atOrAfter(number) == number) {
        lines.add(files.writeLine(number, pairs.line()));
      } else {
        lines.add(pairs.line());
      }
    }
    return lines.take();
  }

  private List<byte[]> expand(LinePairs.Proof proof, MessageList messages) throws CommandException {
    try {
      if (proof.isBundle()) {
        return Bundle.parse(proof.bytes()).signatures(messages);
      }
      HashChecker.Claim unused = hashes.check(messages.get(0), proof.bytes());
      return List.of(proof.bytes());
    } catch (RejectedException e) {
      throw unusable(proof.isBundle() ? "bundle" : "signature", proof.first(), proof.last(), e);
    }
  }
}
