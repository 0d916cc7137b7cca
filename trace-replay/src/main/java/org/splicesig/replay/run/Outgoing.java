package org.splicesig.replay.run;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.splicesig.Signer;
import org.splicesig.replay.traffic.Post;

/** What is signed in one call: a message, or a list of them. */
record Outgoing(Post post, @Nullable PostList list) {
  /** Returns posts that share a server and a destination as one list, which closes {@code at}. */
  static Outgoing listing(List<Post> posts, long at) {
    long[] sentAt = new long[posts.size()];
    long bytes = 0;
    long neededAt = Post.NEVER;
    int needed = 0;
    for (int i = 0; i < sentAt.length; i++) {
      Post post = posts.get(i);
      sentAt[i] = post.at();
      bytes += post.size();
      neededAt = Math.min(neededAt, post.neededAt()[0]);
      needed += post.neededAt()[0] == Post.NEVER ? 0 : 1;
    }
    Post first = posts.get(0);
    int size = (int) (bytes / sentAt.length);
    return new Outgoing(
        new Post(
            at, first.id(), first.home(), first.stream(), size, first.to(), new long[] {neededAt}),
        new PostList(sentAt, needed));
  }

  CompletableFuture<byte[]> sign(Signer signer, ReplayBodies bodies, String stream) {
    return list == null
        ? signer.sign(bodies.of(post.id(), post.size()), stream)
        : signer.signBundle(bodies.list(post.id(), post.size(), PostList.size(list)), stream);
  }
}
