package org.splicesig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.ThreadHasher;
import org.splicesig.internal.digest.Sha256;

/**
 * What a signature covers: the SHA-256 digest of a body, and a context that names its purpose.
 *
 * <p>The body is hashed at once, on the caller's thread, and is not kept. The context is not sent:
 * signer and verifier each supply it, so that a signature made for one purpose fails for another.
 * It is empty unless set. Immutable and thread-safe.
 */
public final class Message {
  /** The longest context, in bytes. */
  public static final int MAX_CONTEXT_BYTES = 255;

  private static final byte[] NO_CONTEXT = {};
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** A thread mostly repeats one context, whose messages can then share its bytes. */
  private static final class LastContext {
    static final ThreadLocal<LastContext> OF_THREAD = ThreadLocal.withInitial(LastContext::new);

    String text = "";
    byte[] bytes = NO_CONTEXT;
  }

  // The digest, as four longs: an array would cost a second allocation for each message.
  private final long a;
  private final long b;
  private final long c;
  private final long d;
  final byte[] context;

  private Message(byte[] digest) {
    this(digest, 0, NO_CONTEXT);
  }

  Message(byte[] digests, int at, byte[] context) {
    a = (long) WORDS.get(digests, at);
    b = (long) WORDS.get(digests, at + 8);
    c = (long) WORDS.get(digests, at + 16);
    d = (long) WORDS.get(digests, at + 24);
    this.context = context;
  }

  private Message(Message body, byte[] context) {
    a = body.a;
    b = body.b;
    c = body.c;
    d = body.d;
    this.context = context;
  }

  static byte[] checkContext(byte[] context) {
    if (context.length > MAX_CONTEXT_BYTES) {
      throw new IllegalArgumentException(
          "a context has at most " + MAX_CONTEXT_BYTES + " bytes, not " + context.length);
    }
    return context;
  }

  /** Returns the message with this body. */
  public static Message of(byte[] body) {
    return of(body, 0, body.length);
  }

  /**
   * Returns the message whose body is a range of an array.
   *
   * @throws IndexOutOfBoundsException if the range lies outside it
   */
  public static Message of(byte[] array, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, array.length);
    return new Message(ThreadHasher.digest(array, offset, length));
  }

  /**
   * Returns the message whose body is this text in UTF-8.
   *
   * @throws IllegalArgumentException if the text has an unpaired surrogate
   */
  public static Message of(String text) {
    return of(utf8(text));
  }

  /**
   * Returns the message whose body is the rest of a stream, of any length. Leaves the stream open.
   *
   * @throws IOException if reading fails
   */
  public static Message of(InputStream body) throws IOException {
    MessageDigest sha256 = Sha256.create();
    byte[] buffer = new byte[1 << 16];
    for (int n; (n = body.read(buffer)) >= 0; ) {
      sha256.update(buffer, 0, n);
    }
    return new Message(sha256.digest());
  }

  /**
   * Returns the message whose body has this SHA-256 digest.
   *
   * @throws IllegalArgumentException unless the digest has 32 bytes
   */
  public static Message ofDigest(byte[] sha256) {
    if (sha256.length != HASH_BYTES) {
      throw new IllegalArgumentException("a SHA-256 digest has 32 bytes, not " + sha256.length);
    }
    return new Message(sha256);
  }

  /**
   * Returns the same body under this context, in UTF-8.
   *
   * @throws IllegalArgumentException if that is over 255 bytes, or has an unpaired surrogate
   */
  public Message withContext(String context) {
    LastContext last = LastContext.OF_THREAD.get();
    if (!context.equals(last.text)) {
      last.bytes = checkContext(utf8(context));
      last.text = context;
    }
    return new Message(this, last.bytes);
  }

  /**
   * Returns the same body under this context.
   *
   * @throws IllegalArgumentException if it is over 255 bytes
   */
  public Message withContext(byte[] context) {
    return new Message(this, checkContext(context.clone()));
  }

  /** Returns the SHA-256 of the body. */
  public byte[] digest() {
    byte[] digest = new byte[HASH_BYTES];
    copyDigest(digest, 0);
    return digest;
  }

  /**
   * Writes the SHA-256 of the body at {@code out[offset]}.
   *
   * @throws IndexOutOfBoundsException if there is no room for its 32 bytes
   */
  public void copyDigest(byte[] out, int offset) {
    Objects.checkFromIndexSize(offset, HASH_BYTES, out.length);
    WORDS.set(out, offset, a);
    WORDS.set(out, offset + 8, b);
    WORDS.set(out, offset + 16, c);
    WORDS.set(out, offset + 24, d);
  }

  /**
   * Writes the SHA-256 of the body and then the context at {@code out[offset]}. Those bytes are all
   * that a signature covers.
   *
   * @return the offset just past them
   * @throws IndexOutOfBoundsException if there is too little room
   */
  public int copyTo(byte[] out, int offset) {
    copyDigest(out, offset);
    System.arraycopy(context, 0, out, offset + HASH_BYTES, context.length);
    return offset + HASH_BYTES + context.length;
  }

  /** Returns the context. */
  public byte[] context() {
    return context.length == 0 ? context : context.clone();
  }

  /** Refuses unpaired surrogates. They would encode as '?', so two texts could share a digest. */
  static byte[] utf8(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))
          && Character.isBmpCodePoint(text.codePointAt(i++))) {
        throw new IllegalArgumentException("the text has an unpaired surrogate at " + (i - 1));
      }
    }
    return text.getBytes(UTF_8);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Message message
        && a == message.a
        && b == message.b
        && c == message.c
        && d == message.d
        && Arrays.equals(context, message.context);
  }

  @Override
  public int hashCode() {
    return 31 * Long.hashCode(a ^ b ^ c ^ d) + Arrays.hashCode(context);
  }

  @Override
  public String toString() {
    return "message with SHA-256 " + HexFormat.of().formatHex(digest());
  }
}
