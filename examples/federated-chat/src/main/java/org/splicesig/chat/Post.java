package org.splicesig.chat;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.ProtocolException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.splicesig.Message;
import org.splicesig.MessageList;

/**
 * A chat message. Every field is signed, so a relay cannot give a post another sender, room or id.
 *
 * @param sender a user, as {@code name@server}
 * @param id never used twice by one sender; with the sender, it is what identifies a replay. Posts
 *     are shown in the order of their ids, since a bundle does not prove an order.
 */
record Post(String sender, String room, long id, String text) {
  /** Keeps a signature that the same key made for another purpose from passing as a post's. */
  private static final String CONTEXT = "federated-chat/post/v1";

  Post {
    if (sender.contains("\n") || room.contains("\n")) {
      throw new IllegalArgumentException("a sender or room has no line feed");
    }
  }

  static String serverOf(String user) {
    return user.substring(user.lastIndexOf('@') + 1);
  }

  /** Returns the only server that may sign this post. */
  String origin() {
    return serverOf(sender);
  }

  /** Returns what is signed and verified. */
  static MessageList messages(List<Post> posts) {
    return MessageList.of(posts.stream().map(Post::encode).toList()).withContext(CONTEXT);
  }

  /** Returns what this post's own signature is verified against. */
  Message message() {
    return Message.of(encode()).withContext(CONTEXT);
  }

  byte[] encode() {
    return String.join("\n", sender, room, HexFormat.of().toHexDigits(id), text).getBytes(UTF_8);
  }

  /** Accepts only what {@link #encode} writes, so the bytes verified are the bytes received. */
  static Post decode(byte[] bytes) throws ProtocolException {
    String[] fields = new String(bytes, UTF_8).split("\n", 4);
    if (fields.length == 4 && fields[2].matches("[0-9a-f]{16}")) {
      Post post =
          new Post(fields[0], fields[1], HexFormat.fromHexDigitsToLong(fields[2]), fields[3]);
      if (Arrays.equals(post.encode(), bytes)) {
        return post;
      }
    }
    throw new ProtocolException("not a post");
  }
}
