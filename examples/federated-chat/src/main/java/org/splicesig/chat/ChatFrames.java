package org.splicesig.chat;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/** Length-prefixed byte strings, bounded so that a peer cannot choose how much is allocated. */
final class ChatFrames {
  /** Room for a full transaction whose posts have 20 kB each. */
  static final int MAX_BYTES = 1 << 20;

  private ChatFrames() {}

  /** Returns how many bytes {@link #write} writes. */
  static int size(byte[] frame) {
    return Integer.BYTES + frame.length;
  }

  static void write(OutputStream out, byte[] frame) throws IOException {
    int length = checked(frame.length);
    out.write(ByteBuffer.allocate(size(frame)).putInt(length).put(frame).array());
  }

  static byte[] read(InputStream in) throws IOException {
    DataInputStream data = new DataInputStream(in);
    byte[] frame = new byte[checked(data.readInt())];
    data.readFully(frame);
    return frame;
  }

  private static int checked(int length) throws ProtocolException {
    if (length < 0 || length > MAX_BYTES) {
      throw new ProtocolException("a frame has 0 to " + MAX_BYTES + " bytes, not " + length);
    }
    return length;
  }
}
