package org.splicesig.replay.capacity;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.splicesig.replay.result.Stage;
import org.splicesig.replay.result.StreamChoice;
import org.splicesig.replay.traffic.Post;
import org.splicesig.replay.traffic.Source;

/**
 * The messages that the busiest server's queues take in trials. Loads that are close share one
 * sample, played a little faster or slower. So each trial has exactly the rate asked for, and
 * searches and modes differ by their loads and settings, and not by chance.
 */
public final class TrialSamples {
  /** The most rows of the trace that are read to find one sample. */
  private static final double MAX_PLAYED = 5e6;

  /** A lighter load is this share of the window played slowly, since less might hold nothing. */
  private static final double MIN_COPIES = 0.25;

  private static final int MAX_KEPT_POSTS = 300_000;

  /** Messages that come for {@code nanos}, the first third of which is warm-up. */
  record Played(Source<Post> posts, long nanos) {}

  private record Key(Stage stage, double copies, long nanos) {}

  final LoadScaler scaler;
  private final Map<Key, List<Post>> kept = new HashMap<>();
  private long keptPosts;

  public TrialSamples(LoadScaler scaler) {
    this.scaler = scaler;
  }

  /**
   * Returns about this many messages, at this rate.
   *
   * @param speed how many times faster than the trace its conversations go
   */
  Played play(Stage stage, double rate, int messages, double speed) {
    // A sample is cut from the window in slices. Were their length a round number, the messages on
    // the ticks of a coarse clock would all fall together, so the steps are powers of e.
    double step = Math.exp((Math.floor(3 * Math.log(rate / speed)) + 0.5) / 3);
    double copies = Math.max(MIN_COPIES, scaler.copies(stage, step));
    double seconds =
        Math.min(
            messages * scaler.copies(stage, 1) / copies,
            MAX_PLAYED / (Math.ceil(copies) * scaler.window.rate()));
    Key key = new Key(stage, copies, (long) Math.ceil(Math.min(seconds * 1e9, 1e18)));
    List<Post> posts = posts(key);
    long taken =
        posts.stream()
            .mapToLong(post -> scaler.stream == StreamChoice.SERVER ? post.to().length : 1)
            .sum();
    double nanos = Math.max(1, taken) / rate * 1e9;
    double stretch = nanos / key.nanos;
    Iterator<Post> all = posts.iterator();
    return new Played(
        () -> all.hasNext() ? stretched(all.next(), stretch) : null, (long) Math.ceil(nanos));
  }

  private List<Post> posts(Key key) {
    List<Post> posts = kept.get(key);
    if (posts == null) {
      posts = new ArrayList<>();
      scaler
          .sample(key.copies, key.nanos)
          .at(scaler.server(key.stage), key.stage)
          .forEach(posts::add);
      if (keptPosts > MAX_KEPT_POSTS) {
        kept.clear();
        keptPosts = 0;
      }
      kept.put(key, posts);
      keptPosts += posts.size();
    }
    return posts;
  }

  private static Post stretched(Post post, double by) {
    long[] neededAt = post.neededAt().clone();
    for (int i = 0; i < neededAt.length; i++) {
      neededAt[i] = neededAt[i] == Post.NEVER ? Post.NEVER : (long) (neededAt[i] * by);
    }
    return new Post(
        (long) (post.at() * by),
        post.id(),
        post.home(),
        post.stream(),
        post.size(),
        post.to(),
        neededAt);
  }
}
