package org.splicesig.replay.run;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.traffic.Post;
import org.splicesig.replay.traffic.ReplayTempFiles;
import org.splicesig.replay.traffic.Source;

/**
 * Signed posts in a temporary file. Verifiers are fed from it after all signing has ended, so that
 * they never compete with the signers for this machine's cores.
 */
public final class SignedPostFile implements Closeable {
  /** Fits the largest record: a 64 KiB signature, sent to every server of the largest fleet. */
  private final ByteBuffer buffer = ByteBuffer.allocateDirect(2 << 20);

  private final FileChannel file = ReplayTempFiles.open();
  private long signedPosts;
  private long latest;
  private boolean written;

  public SignedPostFile() throws IOException {}

  public void add(SignedPost signedPost) {
    Post post = signedPost.post();
    if (post.to().length == 0) {
      return;
    }
    int length = 32 + 12 * post.to().length + signedPost.signature().length;
    if (buffer.remaining() < Integer.BYTES + length) {
      flush();
    }
    signedPosts++;
    latest = Math.max(latest, signedPost.at()); // Threads may answer a little out of order.
    buffer.putInt(length).putLong(latest).putLong(post.id()).putInt(post.home());
    buffer.putInt(post.size()).putInt(post.to().length).putInt(signedPost.signature().length);
    for (int i = 0; i < post.to().length; i++) {
      buffer.putInt(post.to()[i]).putLong(post.neededAt()[i]);
    }
    buffer.put(signedPost.signature());
  }

  public void addAll(Source<SignedPost> source) {
    for (SignedPost signedPost; (signedPost = source.next()) != null; ) {
      add(signedPost);
    }
  }

  private void flush() {
    try {
      for (buffer.flip(); buffer.hasRemaining(); ) {
        file.write(buffer);
      }
      buffer.clear();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads the posts from the start. No more may be added, and any earlier source is invalid. */
  public Source<SignedPost> play() throws IOException {
    if (!written) {
      flush();
      written = true;
    }
    file.position(0);
    buffer.limit(0);
    return new Source<>() {
      private long left = signedPosts;

      @Override
      public @Nullable SignedPost next() {
        return left-- > 0 ? read() : null;
      }
    };
  }

  private SignedPost read() {
    fill(Integer.BYTES);
    fill(buffer.getInt());
    long at = buffer.getLong();
    long id = buffer.getLong();
    int home = buffer.getInt();
    int size = buffer.getInt();
    int[] to = new int[buffer.getInt()];
    byte[] signature = new byte[buffer.getInt()];
    long[] neededAt = new long[to.length];
    for (int i = 0; i < to.length; i++) {
      to[i] = buffer.getInt();
      neededAt[i] = buffer.getLong();
    }
    buffer.get(signature);
    return new SignedPost(at, new Post(at, id, home, 0, size, to, neededAt), signature);
  }

  private void fill(int bytes) {
    try {
      while (buffer.remaining() < bytes) {
        // Read 64 KiB at a time, so that no long read delays the next arrivals.
        buffer.compact().limit(Math.max(bytes, 1 << 16));
        if (file.read(buffer) < 0) {
          throw new EOFException("a temporary file was cut short");
        }
        buffer.flip();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
