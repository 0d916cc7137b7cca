package org.splicesig.cli.io;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.splicesig.Message;
import org.splicesig.MessageList;

/**
 * Gathers messages that have no context into a list. Bodies are hashed in groups, which lets vector
 * instructions do it, so only one group's bodies are ever held. Not thread-safe.
 */
public final class MessageListBuilder {
  private static final int DIGEST_BYTES = 32;
  private static final int GROUP_BODIES = 1024;
  private static final int GROUP_BYTES = 1 << 20;

  private final List<MessageList> hashed = new ArrayList<>();
  private final List<byte[]> bodies = new ArrayList<>();
  private int bodyBytes;
  private int size;

  /** Adds the current line. A long one is first read to its end, during which others may take. */
  public void add(MessageLineReader line) throws IOException {
    if (line.isWhole()) {
      add(line.copy());
    } else {
      add(line.message());
    }
  }

  public void add(byte[] body) {
    bodies.add(body);
    bodyBytes += body.length;
    size++;
    if (bodies.size() == GROUP_BODIES || bodyBytes >= GROUP_BYTES) {
      hashBodies();
    }
  }

  public void add(Message message) {
    hashBodies();
    hashed.add(MessageList.ofMessages(List.of(message)));
    size++;
  }

  private void hashBodies() {
    if (!bodies.isEmpty()) {
      hashed.add(MessageList.of(bodies));
      bodies.clear();
      bodyBytes = 0;
    }
  }

  public int size() {
    return size;
  }

  /** Returns the list, and begins an empty one. */
  public MessageList take() {
    hashBodies();
    int taken = size;
    size = 0;
    if (hashed.size() == 1) {
      return hashed.remove(0);
    }
    byte[] digests = digests(hashed, taken);
    hashed.clear();
    return MessageList.ofDigests(digests);
  }

  /** Returns a copy of a list that has no context, with another first message. */
  public static MessageList withFirst(Message first, MessageList list) {
    byte[] digests = digests(List.of(list), list.size());
    first.copyDigest(digests, 0);
    return MessageList.ofDigests(digests);
  }

  private static byte[] digests(List<MessageList> lists, int messages) {
    byte[] digests = new byte[messages * DIGEST_BYTES];
    int at = 0;
    for (MessageList list : lists) {
      for (int i = 0; i < list.size(); i++) {
        at = list.copyTo(i, digests, at);
      }
    }
    return digests;
  }
}
