package org.splicesig.replay.run;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.result.StreamChoice;
import org.splicesig.replay.traffic.Post;
import org.splicesig.replay.traffic.Source;

/**
 * Turns posts into what is signed: each post, a copy for each destination, or a list for each
 * destination. A server closes all its lists together, a fixed time after their first message, so
 * that they share a seal.
 */
final class OutgoingSource implements Source<Outgoing> {
  /** A list closes early at this length, which keeps its bundle within the format's limits. */
  private static final int MAX_LIST = 8_192;

  private final Source<Post> posts;
  private final StreamChoice stream;
  private final long listNanos;
  private final Meter meter;
  private final ReplayScheduler closings = new ReplayScheduler();

  /** Each server's open lists, by destination. */
  private final Map<Integer, Map<Integer, List<Post>>> open = new HashMap<>();

  private final Queue<Outgoing> ready = new ArrayDeque<>();

  /** With {@code listNanos} of zero, each message is signed singly. */
  OutgoingSource(Source<Post> posts, StreamChoice stream, long listNanos, Meter meter) {
    this.posts = posts;
    this.stream = stream;
    this.listNanos = listNanos;
    this.meter = meter;
  }

  @Override
  public @Nullable Outgoing next() {
    while (ready.isEmpty()) {
      Post post = posts.next();
      while (closings.nextAt() < (post == null ? Post.NEVER : post.at())) {
        closings.runNext();
      }
      if (post == null) {
        break;
      }
      meter.messages.count(post.at(), 1);
      if (stream == StreamChoice.CONVERSATION) {
        ready.add(new Outgoing(post, null));
      } else {
        for (int i = 0; i < post.to().length; i++) {
          add(post.onlyFor(i));
        }
      }
    }
    return ready.poll();
  }

  private void add(Post post) {
    if (listNanos == 0) {
      ready.add(new Outgoing(post, null));
      return;
    }
    Map<Integer, List<Post>> lists = open.computeIfAbsent(post.home(), home -> new TreeMap<>());
    if (lists.isEmpty()) {
      closings.at(post.at() + listNanos, () -> close(lists));
    }
    List<Post> list = lists.computeIfAbsent(post.to()[0], to -> new ArrayList<>());
    if (list.size() == MAX_LIST) {
      ready.add(Outgoing.listing(list, post.at()));
      list.clear();
    }
    list.add(post);
  }

  private void close(Map<Integer, List<Post>> lists) {
    lists.values().forEach(list -> ready.add(Outgoing.listing(list, closings.nanoTime())));
    lists.clear();
  }
}
