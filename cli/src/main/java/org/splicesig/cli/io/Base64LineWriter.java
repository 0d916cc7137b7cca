package org.splicesig.cli.io;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Base64;

/** Writes signatures or bundles, one to a line in base64. Not thread-safe. */
public final class Base64LineWriter {
  /** A multiple of three, so that only the last step is padded. */
  private static final int STEP_BYTES = 3 << 12;

  private final OutputStream out;
  private final byte[] text = new byte[STEP_BYTES / 3 * 4];

  public Base64LineWriter(OutputStream out) {
    this.out = out;
  }

  public void write(byte[] bytes) throws IOException {
    for (int at = 0; at < bytes.length; at += STEP_BYTES) {
      byte[] step =
          bytes.length <= STEP_BYTES
              ? bytes
              : Arrays.copyOfRange(bytes, at, Math.min(bytes.length, at + STEP_BYTES));
      out.write(text, 0, Base64.getEncoder().encode(step, text));
    }
    out.write('\n');
  }
}
