package org.splicesig.replay.run;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import org.splicesig.replay.traffic.Post;
import org.splicesig.replay.traffic.ReplayTempFiles;
import org.splicesig.replay.traffic.Source;

/**
 * Signed posts in a temporary file. Verifiers are fed from it after all signing has ended, so that
 * they never compete with the signers for this machine's cores.
 */
public final class SignedPostFile implements Closeable {
  /** Small enough that no write or read holds up the next messages for long. */
  private static final int STREAM_BUFFER = 1 << 16;

  /** Grows to fit the largest record. */
  private ByteBuffer buffer = ByteBuffer.allocate(STREAM_BUFFER);

  private final FileChannel file = ReplayTempFiles.open();
  private final OutputStream out =
      new BufferedOutputStream(Channels.newOutputStream(file), STREAM_BUFFER);
  private long unread;
  private long latest;

  public SignedPostFile() throws IOException {}

  public void add(SignedPost signedPost) {
    Post post = signedPost.post();
    if (post.to().length == 0) {
      return;
    }
    PostList list = signedPost.list();
    long[] sentAt = list == null ? new long[0] : list.sentAt();
    int length = 40 + 12 * post.to().length + signedPost.signature().length + 8 * sentAt.length;
    if (buffer.capacity() < Integer.BYTES + length) {
      buffer = ByteBuffer.allocate(2 * length);
    }
    unread++;
    latest = Math.max(latest, signedPost.at()); // Threads may answer a little out of order.
    buffer.clear().putInt(length).putLong(latest).putLong(post.id()).putInt(post.home());
    buffer.putInt(post.size()).putInt(post.to().length).putInt(signedPost.signature().length);
    for (int i = 0; i < post.to().length; i++) {
      buffer.putInt(post.to()[i]).putLong(post.neededAt()[i]);
    }
    buffer.put(signedPost.signature());
    buffer.putInt(sentAt.length).putInt(list == null ? 0 : list.needed());
    for (long at : sentAt) {
      buffer.putLong(at);
    }
    try {
      out.write(buffer.array(), 0, buffer.position());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads the posts from the start. Call it once, after the last has been added. */
  public Source<SignedPost> play() throws IOException {
    out.flush();
    DataInputStream in =
        new DataInputStream(
            new BufferedInputStream(Channels.newInputStream(file.position(0)), STREAM_BUFFER));
    return () -> unread-- > 0 ? read(in) : null;
  }

  private SignedPost read(DataInputStream in) {
    try {
      in.readFully(buffer.clear().array(), 0, in.readInt());
    } catch (IOException e) {
      throw new UncheckedIOException(
          e instanceof EOFException ? new EOFException("a temporary file was cut short") : e);
    }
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
    long[] sentAt = new long[buffer.getInt()];
    int needed = buffer.getInt();
    buffer.asLongBuffer().get(sentAt);
    PostList list = sentAt.length == 0 ? null : new PostList(sentAt, needed);
    return new SignedPost(at, new Post(at, id, home, 0, size, to, neededAt), signature, list);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
