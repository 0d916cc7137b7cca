package org.splicesig.cli.verify;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.List;
import org.splicesig.Message;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.Input;
import org.splicesig.cli.io.LineReader;
import org.splicesig.cli.io.Progress;
import org.splicesig.cli.io.Sha256;
import org.splicesig.cli.io.Shell;
import org.splicesig.cli.io.SignatureText;

/** A whole file and its signature, read and ready to be checked. */
final class FilePair {
  private final Message message;
  private final byte[] signature;
  private final Checker.Guesser guesser;

  private FilePair(Message message, byte[] signature, Checker.Guesser guesser) {
    this.message = message;
    this.signature = signature;
    this.guesser = guesser;
  }

  static FilePair read(Shell shell, String file, String signatureFile, Progress progress)
      throws IOException {
    try (Input input = progress.track(shell.open(file))) {
      byte[] signature = readSignature(shell, signatureFile);
      if (Input.isRegularFile(file)) {
        return new FilePair(Message.of(input), signature, () -> readAgain(shell, file));
      }
      // A pipe cannot be read again, so the guesses are made in case they are needed.
      Originals originals = Originals.ofFile();
      return new FilePair(hash(input, originals), signature, originals::guesses);
    }
  }

  void check(Checker checker) throws IOException {
    checker.add(message, signature, guesser);
  }

  private static byte[] readSignature(Shell shell, String file) throws IOException {
    if (!file.equals(Input.STDIN) && Files.notExists(Path.of(file))) {
      throw new CommandException(
          "cannot read the signature " + file + ": no such file",
          "If it is elsewhere, name it with --signature.");
    }
    try (Input input = shell.open(file)) {
      return SignatureText.decodeFile(input.readNBytes(SignatureText.MAX_FILE_BYTES + 1));
    }
  }

  private static List<Originals.Guess> readAgain(Shell shell, String file) {
    Originals originals = Originals.ofFile();
    try (Input input = shell.open(file)) {
      hash(input, originals);
      return originals.guesses();
    } catch (IOException e) {
      return List.of(); // The rejection stands without a hint.
    }
  }

  /** Shows the input to {@code ifText} unless it begins as no text does. */
  private static Message hash(Input input, LineReader.Pieces ifText) throws IOException {
    MessageDigest digest = Sha256.create();
    byte[] buffer = new byte[1 << 16];
    int count = input.readNBytes(buffer, 0, buffer.length);
    boolean text = true;
    for (int i = 0; i < count; i++) {
      text &= buffer[i] != 0;
    }
    for (; count >= 0; count = input.read(buffer)) {
      digest.update(buffer, 0, count);
      if (text) {
        ifText.accept(buffer, 0, count);
      }
    }
    return Message.ofDigest(digest.digest());
  }
}
