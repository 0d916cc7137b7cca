package org.splicesig;

import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;
import org.splicesig.internal.Require;
import org.splicesig.internal.ThreadHasher;

/**
 * Messages to sign or verify together, with one {@link Bundle}. It holds their digests, packed in
 * one array, and no body. Immutable and thread-safe.
 *
 * <p>A list has at most 2^24 messages, and each factory throws {@link IllegalArgumentException} for
 * more. One bundle covers {@link Bundle#MAX_MESSAGES}.
 */
public final class MessageList extends AbstractList<Message> implements RandomAccess {
  private static final int MAX_SIZE = 1 << 24;
  private static final byte[][] NO_CONTEXT = {{}};

  private final byte[] digests;

  /** One context for all the messages, or one for each. */
  private final byte[][] contexts;

  private MessageList(byte[] digests, byte[][] contexts) {
    this.digests = digests;
    this.contexts = contexts;
  }

  /** Returns the messages with these bodies, which are hashed at once on the caller's thread. */
  public static MessageList of(List<byte[]> bodies) {
    byte[][] arrays = bodies.toArray(new byte[0][]);
    byte[] digests = allocate(arrays.length);
    ThreadHasher.get().hashAll(arrays, digests, 0);
    return new MessageList(digests, NO_CONTEXT);
  }

  /** Returns these messages, each with its own context. */
  public static MessageList ofMessages(List<Message> messages) {
    Message[] each = messages.toArray(new Message[0]);
    byte[] digests = allocate(each.length);
    byte[][] contexts = new byte[each.length][];
    boolean alike = true;
    for (int i = 0; i < each.length; i++) {
      each[i].copyDigest(digests, i * HASH_BYTES);
      contexts[i] = each[i].context;
      alike &= Arrays.equals(contexts[i], contexts[0]);
    }
    return new MessageList(
        digests, alike && each.length > 1 ? new byte[][] {contexts[0]} : contexts);
  }

  /**
   * Returns the messages whose bodies have these SHA-256 digests.
   *
   * @throws IllegalArgumentException unless each digest has 32 bytes
   */
  public static MessageList ofDigests(List<byte[]> sha256s) {
    return ofMessages(sha256s.stream().map(Message::ofDigest).toList());
  }

  /**
   * Returns the messages whose bodies have these SHA-256 digests, which lie end to end.
   *
   * @throws IllegalArgumentException unless the length is a multiple of 32
   */
  public static MessageList ofDigests(byte[] packed) {
    if (packed.length % HASH_BYTES != 0) {
      throw new IllegalArgumentException(
          "SHA-256 digests have 32 bytes each, so they cannot fill " + packed.length);
    }
    byte[] digests = allocate(packed.length / HASH_BYTES);
    System.arraycopy(packed, 0, digests, 0, digests.length);
    return new MessageList(digests, NO_CONTEXT);
  }

  private static byte[] allocate(int size) {
    return new byte[Require.inRange("the number of messages", size, 0, MAX_SIZE) * HASH_BYTES];
  }

  /**
   * Returns the same bodies, all under this context, in UTF-8.
   *
   * @throws IllegalArgumentException if that is over 255 bytes, or has an unpaired surrogate
   */
  public MessageList withContext(String context) {
    return withContext(Message.utf8(context));
  }

  /**
   * Returns the same bodies, all under this context.
   *
   * @throws IllegalArgumentException if it is over 255 bytes
   */
  public MessageList withContext(byte[] context) {
    return new MessageList(digests, new byte[][] {Message.checkContext(context.clone())});
  }

  @Override
  public int size() {
    return digests.length / HASH_BYTES;
  }

  @Override
  public Message get(int index) {
    return new Message(digests, Objects.checkIndex(index, size()) * HASH_BYTES, context(index));
  }

  /** Returns a copy of a range, which does not keep the rest of this list in memory. */
  @Override
  public MessageList subList(int from, int to) {
    Objects.checkFromToIndex(from, to, size());
    return new MessageList(
        Arrays.copyOfRange(digests, from * HASH_BYTES, to * HASH_BYTES),
        contexts.length == 1 ? contexts : Arrays.copyOfRange(contexts, from, to));
  }

  /**
   * Does what {@link Message#copyTo} does for one of the messages, with no allocation.
   *
   * @throws IndexOutOfBoundsException if there is no such message, or too little room
   */
  public int copyTo(int index, byte[] out, int offset) {
    Objects.checkIndex(index, size());
    byte[] context = context(index);
    System.arraycopy(digests, index * HASH_BYTES, out, offset, HASH_BYTES);
    System.arraycopy(context, 0, out, offset + HASH_BYTES, context.length);
    return offset + HASH_BYTES + context.length;
  }

  boolean hasOneContext() {
    return contexts.length == 1;
  }

  private byte[] context(int index) {
    return contexts[contexts.length == 1 ? 0 : index];
  }

  @Override
  public String toString() {
    return "a list of " + size() + " messages";
  }
}
