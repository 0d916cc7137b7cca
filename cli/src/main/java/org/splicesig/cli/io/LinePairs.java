package org.splicesig.cli.io;

import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.splicesig.Bundle;
import org.splicesig.RejectedException;
import org.splicesig.internal.io.Wording;

/**
 * Pairs each signature with its line, and each bundle with as many lines as it claims. Decoding is
 * slow, so another thread does it. Not thread-safe.
 */
public final class LinePairs implements AutoCloseable {
  /**
   * A signature or a bundle.
   *
   * @param bytes what its line decodes to
   * @param first the number of the first line that it covers, from 1
   * @param last the number of the last
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Proof(byte[] bytes, long first, long last) {
    public boolean isBundle() {
      return Bundle.isBundle(bytes);
    }
  }

  // Together these keep the proofs that are decoded ahead within a small heap.
  private static final int SLOTS_AHEAD = 512;
  private static final int SLOT_BYTES = 1 << 15;

  private static final String CARRIAGE_RETURNS =
      "The signatures' lines end with CR alone. Convert them to LF or CRLF.";

  private final String linesName;
  private final String proofsName;
  private final MessageLineReader lines;
  private final ReadAhead<Proof> proofs;
  private long lineNumber;
  private long covered;
  private boolean sawBundle;

  /** What to do if the counts differ. The decoding thread writes it. */
  private volatile @Nullable String remedy;

  public LinePairs(Input lineFile, Input proofFile) {
    linesName = lineFile.name();
    proofsName = proofFile.name();
    lines = new MessageLineReader(lineFile);
    proofs = ReadAhead.start(SLOTS_AHEAD, sink -> decode(proofFile, sink));
  }

  /**
   * Skips any unread lines of the previous proof, and returns the next. Returns null at the end of
   * both files, and fails if only one has ended.
   */
  public @Nullable Proof nextProof() throws IOException {
    while (nextLine()) {}
    Proof proof = takeProof();
    if (proof == null && lines.nextLine()) {
      lineNumber++;
      throw unequalCounts();
    }
    return proof;
  }

  /** Moves to the current proof's next line, or returns false if it covers no more. */
  public boolean nextLine() throws IOException {
    if (lineNumber == covered) {
      return false;
    }
    if (!lines.nextLine()) {
      throw unequalCounts();
    }
    lineNumber++;
    return true;
  }

  /** Returns the reader, which is at the current line. */
  public MessageLineReader line() {
    return lines;
  }

  /** Returns the current line's number, from 1. */
  public long lineNumber() {
    return lineNumber;
  }

  private @Nullable Proof takeProof() throws IOException {
    Proof proof = proofs.next();
    if (proof != null) {
      covered = proof.last;
      sawBundle |= proof.isBundle();
    }
    return proof;
  }

  private CommandException unequalCounts() throws IOException {
    while (lines.nextLine()) {
      lineNumber++;
    }
    while (takeProof() != null) {}
    return new CommandException(
        (linesName + " has " + Wording.count(lineNumber, "line") + ", but " + proofsName)
            + (sawBundle ? " covers " + covered : " has " + Wording.count(covered, "signature")),
        Objects.requireNonNullElse(
            remedy,
            (sawBundle ? "" : "Each line needs one. ")
                + "Check that the two belong together and that both are complete."));
  }

  private void decode(Input file, ReadAhead.Sink<Proof> sink) throws IOException {
    file.beforeRead(sink);
    SignatureLines text = new SignatureLines(file);
    long number = 0;
    long last = 0;
    boolean bundleExpected = true;
    for (byte[] bytes; (bytes = text.next()) != null; ) {
      number++;
      boolean bundle = Bundle.isBundle(bytes);
      // A bundle whose first bytes are damaged looks like one bad signature, and upsets the count.
      if (bundleExpected && !bundle && remedy == null && SignatureText.parseOrNull(bytes) == null) {
        remedy = "Line " + number + " of " + proofsName + " is neither a signature nor a bundle.";
      }
      bundleExpected = bundle;
      long first = last + 1;
      last += bundle ? size(bytes, number, text) : 1;
      sink.add(new Proof(bytes, first, last), 1 + bytes.length / SLOT_BYTES);
    }
    if (text.sawCarriageReturns()) {
      remedy = CARRIAGE_RETURNS;
    }
  }

  private int size(byte[] bundle, long number, SignatureLines text) throws CommandException {
    try {
      return SignatureText.parseBundle(bundle).size();
    } catch (RejectedException e) {
      String advice =
          e.reason() == RejectedException.Reason.UNSUPPORTED
              ? "A later release may read it."
              : "Check that it is whole, and on one line.";
      throw new CommandException(
          ("cannot tell how many lines the bundle on line " + number + " of " + proofsName)
              + (" covers (" + e.getMessage() + ")"),
          text.sawCarriageReturns() ? CARRIAGE_RETURNS : advice);
    }
  }

  @Override
  public void close() {
    proofs.close();
  }
}
