package org.splicesig.cli.io;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.splicesig.Bundle;
import org.splicesig.RejectedException;

/**
 * Joins the bundles of consecutive lines into one. A long bundle is made from short ones, so that
 * neither its lines nor their signatures are held all at once. Not thread-safe.
 */
public final class BundleJoiner {
  /** Takes each finished bundle. */
  public interface Output {
    void accept(byte[] bundle, int lines) throws IOException;
  }

  /** A bundle ends early rather than pass this size. It has room for the most lines' salts. */
  private static final int MAX_BYTES = 20 << 20;

  private final Output output;
  private final List<byte[]> pieces = new ArrayList<>();
  private int bytes;
  private int lines;

  public BundleJoiner(Output output) {
    this.output = output;
  }

  /** Adds the bundle of the next lines. If there are none, it is ignored. */
  public void add(byte[] piece, int pieceLines) throws IOException {
    if (pieceLines == 0) {
      return;
    }
    if (bytes + piece.length > MAX_BYTES) {
      endBundle();
    }
    pieces.add(piece);
    bytes += piece.length;
    lines += pieceLines;
  }

  /** Outputs one bundle for what has been added since the last, if anything has. */
  public void endBundle() throws IOException {
    if (pieces.isEmpty()) {
      return;
    }
    try {
      output.accept(pieces.size() == 1 ? pieces.get(0) : Bundle.join(pieces), lines);
    } catch (RejectedException e) {
      throw new AssertionError("the library made a malformed bundle", e);
    }
    pieces.clear();
    bytes = 0;
    lines = 0;
  }
}
