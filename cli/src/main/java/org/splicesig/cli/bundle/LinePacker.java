package org.splicesig.cli.bundle;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.splicesig.Bundle;
import org.splicesig.MessageList;
import org.splicesig.RejectedException;
import org.splicesig.cli.io.BundleJoiner;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.LinePairs;
import org.splicesig.cli.io.MessageListBuilder;

/** Packs each run of ordinary signatures into bundles, and copies the bundles between the runs. */
final class LinePacker {
  /** Signatures are packed in pieces of about this size, which are then joined. */
  private static final int PIECE_BYTES = 8 << 20;

  private final LinePairs pairs;
  private final byte[] context;
  private final int bundleLines;
  private final BundleJoiner out;
  private final MessageListBuilder lines = new MessageListBuilder();
  private final List<byte[]> signatures = new ArrayList<>();
  private long firstLineOfPiece;
  private int pieceBytes;
  private int linesInBundle;

  LinePacker(LinePairs pairs, byte[] context, int bundleLines, BundleJoiner out) {
    this.pairs = pairs;
    this.context = context;
    this.bundleLines = bundleLines;
    this.out = out;
  }

  void run() throws IOException {
    for (LinePairs.Proof proof; (proof = pairs.nextProof()) != null; ) {
      if (proof.isBundle()) {
        endBundle();
      }
      while (pairs.nextLine()) {
        lines.add(pairs.line());
      }
      if (proof.isBundle()) {
        copy(proof);
      } else {
        add(proof);
      }
    }
    endBundle();
  }

  private void copy(LinePairs.Proof bundle) throws IOException {
    MessageList messages = lines.take().withContext(context);
    try {
      List<byte[]> unused = Bundle.parse(bundle.bytes()).signatures(messages);
    } catch (RejectedException e) {
      throw ConvertCommand.unusable("bundle", bundle.first(), bundle.last(), e);
    }
    out.add(bundle.bytes(), messages.size());
    out.endBundle();
  }

  private void add(LinePairs.Proof signature) throws IOException {
    if (signatures.isEmpty()) {
      firstLineOfPiece = signature.first();
    }
    signatures.add(signature.bytes());
    pieceBytes += signature.bytes().length;
    if (++linesInBundle == bundleLines) {
      endBundle();
    } else if (pieceBytes >= PIECE_BYTES) {
      packPiece();
    }
  }

  private void endBundle() throws IOException {
    packPiece();
    out.endBundle();
    linesInBundle = 0;
  }

  private void packPiece() throws IOException {
    if (signatures.isEmpty()) {
      return;
    }
    try {
      out.add(Bundle.pack(lines.take().withContext(context), signatures), signatures.size());
    } catch (RejectedException e) {
      long line = firstLineOfPiece + e.range().orElseThrow().from();
      throw ConvertCommand.unusable("signature", line, line, e);
    } catch (IllegalArgumentException e) {
      throw new CommandException(
          "the signatures from line " + firstLineOfPiece + " fit no bundle: " + e.getMessage(),
          "Check them with 'splicesig verify'.");
    }
    signatures.clear();
    pieceBytes = 0;
  }
}
