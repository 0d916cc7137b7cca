package org.splicesig.cli.verify;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.Input;
import org.splicesig.cli.io.MessageLineReader;
import org.splicesig.cli.io.ReadAhead;
import org.splicesig.cli.io.SignatureLines;
import org.splicesig.internal.digest.OriginalGuesser;
import org.splicesig.internal.io.Wording;
import org.splicesig.verify.internal.WindowedVerifier;

/** Pairs each line with its signature. Decoding signatures is slow, so another thread does it. */
final class LinePairs {
  /** Few enough that even signatures of the greatest length fit a small heap. */
  private static final int SIGNATURES_AHEAD = 512;

  private LinePairs() {}

  static void check(Input messages, Input signatureFile, WindowedVerifier checker)
      throws IOException {
    MessageLineReader lines = new MessageLineReader(messages);
    AtomicBoolean carriageReturns = new AtomicBoolean();
    long lineCount = 0;
    long signatureCount = 0;
    try (ReadAhead<byte[]> signatures =
        ReadAhead.start(
            SIGNATURES_AHEAD, sink -> carriageReturns.set(decode(signatureFile, sink)))) {
      for (; lines.nextLine(); lineCount++) {
        byte[] signature = signatures.next();
        if (signature != null) {
          signatureCount++;
          check(lines, signature, checker);
        }
      }
      while (signatures.next() != null) {
        signatureCount++;
      }
    }
    if (lineCount != signatureCount) {
      throw new CommandException(
          (messages.name() + " has " + Wording.count(lineCount, "line") + ", but ")
              + (signatureFile.name() + " has " + Wording.count(signatureCount, "signature")),
          carriageReturns.get()
              ? "The signatures' lines end with CR alone. Convert them to LF or CRLF."
              : "Each line needs one. Check that the two belong together and that both are complete.");
    }
  }

  private static void check(MessageLineReader line, byte[] signature, WindowedVerifier checker)
      throws IOException {
    if (line.isWhole()) {
      checker.add(
          line.message(),
          signature,
          () -> {
            OriginalGuesser originals = OriginalGuesser.ofLine();
            line.show(originals::accept);
            return originals.guesses();
          });
    } else {
      // A line longer than the buffer cannot be read again, so hash the guesses during this read.
      OriginalGuesser originals = OriginalGuesser.ofLine();
      checker.add(line.message(originals::accept), signature, originals::guesses);
    }
  }

  /** Returns {@link SignatureLines#sawCarriageReturns}. */
  private static boolean decode(Input file, ReadAhead.Sink<byte[]> sink) throws IOException {
    file.beforeRead(sink);
    SignatureLines lines = new SignatureLines(file);
    for (byte[] signature; (signature = lines.next()) != null; ) {
      sink.add(signature);
    }
    return lines.sawCarriageReturns();
  }
}
