package org.splicesig.replay.run;

import org.splicesig.replay.result.Stage;
import org.splicesig.replay.traffic.Post;
import org.splicesig.replay.traffic.Source;

/**
 * Plain signatures on a simulated core, with no queue of this library: one public-key operation for
 * each message, or for each list, in the order of arrival. A remote key takes any number of calls
 * at once, spaced by its cap.
 */
public final class PlainSignatures {
  private PlainSignatures() {}

  /**
   * Signs or verifies one server's posts. Lists close after {@code listNanos}, unless it is zero.
   */
  public static void run(
      Stage stage, Source<Post> posts, ModeSetup setup, long listNanos, Meter meter) {
    QueueCosts costs = setup.costs();
    SealLimits limits = setup.sealLimits();
    Source<Outgoing> source = new OutgoingSource(posts, setup.stream(), listNanos, meter);
    double freeAt = 0;
    double keyFreeAt = 0;
    for (Outgoing next; !meter.isStopped() && (next = source.next()) != null; ) {
      Post post = next.post();
      int messages = PostList.size(next.list());
      double hashing = messages * costs.body(post.size());
      meter.busyNanos += (long) (hashing + (stage == Stage.SIGNING ? costs.seal() : costs.check()));
      freeAt = Math.max(freeAt, (double) post.at()) + hashing;
      if (stage == Stage.SIGNING) {
        double sealAt = Math.max(freeAt, keyFreeAt);
        keyFreeAt = sealAt + 1e9 / limits.sealsPerSecond();
        freeAt = limits.isRemote() ? freeAt : sealAt + costs.seal();
        long at = (long) (limits.isRemote() ? sealAt + limits.latencyNanos() : freeAt);
        meter.seals.count(at, 1);
        meter.signed(post, next.list(), at, setup.sealBytes());
      } else {
        freeAt += costs.check();
        long at = (long) freeAt;
        meter.checks.count(at, 1);
        meter.deliveries.count(at, messages);
        meter.receivedBytes += setup.sealBytes();
        meter.waited(stage, post.to()[0], post.at(), at);
        if (post.neededAt()[0] != Post.NEVER) {
          meter.answered(stage, post.to()[0], Math.max(post.at(), post.neededAt()[0]), at);
        }
      }
    }
  }
}
