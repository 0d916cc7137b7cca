package org.splicesig.chat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;

/** A post with its signature, as it travels and as it is stored. */
@SuppressWarnings("ArrayRecordComponent") // Envelopes are never compared or changed.
record Envelope(Post post, byte[] signature) {
  byte[] encode() throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ChatFrames.write(out, post.encode());
    ChatFrames.write(out, signature);
    return out.toByteArray();
  }

  static Envelope decode(byte[] bytes) throws IOException {
    InputStream in = new ByteArrayInputStream(bytes);
    return new Envelope(Post.decode(ChatFrames.read(in)), ChatFrames.read(in));
  }
}
