package org.splicesig.cli.verify;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.CompanionKind;
import org.splicesig.cli.io.Input;
import org.splicesig.cli.io.Shell;
import org.splicesig.cli.io.SignatureText;
import org.splicesig.cosign.Receipt;

/**
 * Reads a file's signature or receipt. If it is the wrong one of the two, or a bundle, this fails
 * with an explanation, where a verifier would only reject it.
 */
final class CompanionFile {
  private static final String ONLY_TIME =
      "A receipt shows when a file existed, and not who signed it. To check that, add --timestamp.";

  private CompanionFile() {}

  static byte[] read(Shell shell, CompanionKind kind, String file, String name) throws IOException {
    if (!name.equals(Input.STDIN) && Files.notExists(Path.of(name))) {
      throw new CommandException(
          "cannot read the " + kind.noun() + " " + name + ": no such file",
          kind == CompanionKind.SIGNATURE
                  && name.equals(file + kind.suffix())
                  && Input.isRegularFile(file + CompanionKind.RECEIPT.suffix())
              ? "There is only a .stamp file. " + ONLY_TIME
              : "If it is elsewhere, name it with --signature.");
    }
    try (Input input = shell.open(name)) {
      byte[] content = SignatureText.readStart(input);
      if (SignatureText.beginsWithBundle(content)) {
        throw new CommandException(
            input.name() + " holds a bundle, which covers lines, and not one file's " + kind.noun(),
            "Check it with --lines and --signatures, or see 'splicesig bundle extract --help'.");
      }
      byte[] bytes = SignatureText.decodeFile(content);
      if (kind == CompanionKind.SIGNATURE && Receipt.isReceipt(bytes)) {
        throw new CommandException(
            input.name() + " is a timestamp receipt, not a signature", ONLY_TIME);
      }
      if (kind == CompanionKind.RECEIPT && SignatureText.parseOrNull(bytes) != null) {
        throw new CommandException(
            input.name() + " is a signature, not a timestamp receipt",
            "To check it, leave out --timestamp.");
      }
      return bytes;
    }
  }
}
