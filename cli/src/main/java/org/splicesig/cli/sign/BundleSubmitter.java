package org.splicesig.cli.sign;

import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.CompletableFuture;
import org.splicesig.MessageList;
import org.splicesig.Signer;
import org.splicesig.cli.io.MessageLineReader;
import org.splicesig.cli.io.MessageListBuilder;
import org.splicesig.cli.io.ReadAhead;

/**
 * Reads lines and submits them as lists. A long bundle is signed in several pieces, to be joined,
 * so that memory does not depend on its length. Not thread-safe.
 */
final class BundleSubmitter {
  /** The future bundle of some lines, and whether they are the last of a bundle to be printed. */
  record Piece(CompletableFuture<byte[]> bundle, int lines, boolean last) {}

  private final Signer signer;
  private final byte[] context;
  private final int bundleLines;
  private final int pieceLines;
  private final ReadAhead.Sink<Piece> sink;
  private final MessageListBuilder list = new MessageListBuilder();

  /** The lines of the current bundle that are already submitted. */
  private int submitted;

  BundleSubmitter(
      Signer signer, byte[] context, int bundleLines, int pieceLines, ReadAhead.Sink<Piece> sink) {
    this.signer = signer;
    this.context = context;
    this.bundleLines = bundleLines;
    this.pieceLines = pieceLines;
    this.sink = sink;
  }

  void submitFile(InputStream file) throws IOException {
    submit(file, () -> {});
  }

  /** Ends a bundle early once it has waited 250 ms for its lines. */
  void submitPipe(InputStream pipe) throws IOException {
    try (PauseDetector input =
        new PauseDetector(pipe, SignerOptions.PIPE_LINGER, this::endBundle)) {
      submit(input, input::restart);
    }
  }

  private void submit(InputStream input, Runnable bundleBegun) throws IOException {
    MessageLineReader lines = new MessageLineReader(input);
    try {
      while (lines.nextLine()) {
        list.add(lines);
        if (submitted + list.size() == bundleLines) {
          endBundle();
        } else if (list.size() == pieceLines) {
          submitPiece(false);
        } else if (submitted + list.size() == 1) {
          bundleBegun.run();
        }
      }
    } finally {
      endBundle(); // Lines that were read before a failure are still signed.
    }
  }

  private void endBundle() throws IOException {
    if (list.size() > 0) {
      submitPiece(true);
    } else if (submitted > 0) {
      sink.add(new Piece(CompletableFuture.completedFuture(new byte[0]), 0, true));
    }
    submitted = 0;
    sink.flush();
  }

  private void submitPiece(boolean last) throws IOException {
    MessageList lines = list.take().withContext(context);
    submitted += lines.size();
    sink.add(new Piece(signer.signBundle(lines), lines.size(), last), lines.size());
  }
}
