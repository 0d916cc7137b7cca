package org.splicesig.chat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.splicesig.Bundle;
import org.splicesig.MessageList;
import org.splicesig.RejectedException;

/** Posts from one server to one room, with one bundle, as they travel and as they are stored. */
@SuppressWarnings("ArrayRecordComponent") // Transactions are never compared or changed.
record Transaction(List<Post> posts, byte[] bundle) {
  /** The most posts in a transaction, which servers check before they sign or store one. */
  static final int MAX_POSTS = 50;

  /** Makes a transaction of a post that came with its own signature, to pass it on. */
  static Transaction of(Post post, byte[] signature) throws RejectedException {
    List<Post> one = List.of(post);
    return new Transaction(one, Bundle.pack(Post.messages(one), List.of(signature)));
  }

  /** Returns the only server that may have signed it. */
  String origin() {
    return posts.get(0).origin();
  }

  String room() {
    return posts.get(0).room();
  }

  MessageList messages() {
    return Post.messages(posts);
  }

  /** Returns an ordinary signature for one of its posts, which verifies without the others. */
  byte[] signatureOf(Post post) throws RejectedException {
    return Bundle.parse(bundle).signatures(messages()).get(posts.indexOf(post));
  }

  /** Returns a transaction of some of its posts, which gives no way to guess the others. */
  Transaction cutTo(List<Post> kept) throws RejectedException {
    if (kept.equals(posts)) {
      return this; // A cut bundle would be larger, by a salt for each post.
    }
    int[] indexes = kept.stream().mapToInt(posts::indexOf).toArray();
    return new Transaction(kept, Bundle.parse(bundle).cut(messages(), indexes));
  }

  byte[] encode() throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ChatFrames.write(out, bundle);
    for (Post post : posts) {
      ChatFrames.write(out, post.encode());
    }
    return out.toByteArray();
  }

  static Transaction decode(byte[] bytes) throws IOException {
    ByteArrayInputStream in = new ByteArrayInputStream(bytes);
    byte[] bundle = ChatFrames.read(in);
    List<Post> posts = new ArrayList<>();
    while (in.available() > 0) {
      posts.add(Post.decode(ChatFrames.read(in)));
    }
    return new Transaction(List.copyOf(posts), bundle);
  }
}
