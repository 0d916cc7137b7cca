package org.splicesig.replay.run;

import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.Head;
import org.splicesig.SignException;
import org.splicesig.Signer;
import org.splicesig.replay.result.Stage;
import org.splicesig.replay.traffic.Post;
import org.splicesig.replay.traffic.StatelessRandom;

/** Submits posts to signers and accounts for their answers, which may come on any thread. */
final class SignSubmitter {
  /** The most unsigned messages in the fleet. Past it the run ends, to bound the memory used. */
  private static final int MAX_WAITING = 262_144;

  /** How many heads are remembered to count each batch once, as a service interleaves batches. */
  private static final int RECENT_HEADS = 1024;

  @SuppressWarnings("ArrayRecordComponent") // None is compared.
  private record Answer(
      Outgoing outgoing, long at, byte @Nullable [] signature, @Nullable Throwable failure) {}

  private final ReplayBodies bodies;
  private final Meter meter;
  private final LongSupplier clock;
  private final Queue<Answer> answers = new ConcurrentLinkedQueue<>();
  private final Set<ByteBuffer> recentHeads = new LinkedHashSet<>();
  private byte[] lastSignature = SignatureHeads.NONE;

  SignSubmitter(ReplayBodies bodies, Meter meter, LongSupplier clock) {
    this.bodies = bodies;
    this.meter = meter;
    this.clock = clock;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The handler takes both outcomes.
  void submit(Outgoing outgoing, Signer signer) {
    Post post = outgoing.post();
    meter.signBacklog.move(post.at(), PostList.size(outgoing.list()));
    // The stream's name includes the sender's server, because one service may sign for them all.
    outgoing
        .sign(signer, bodies, Long.toHexString(StatelessRandom.mix(post.home(), post.stream())))
        .handle((signed, e) -> answers.add(new Answer(outgoing, clock.getAsLong(), signed, e)));
    if (meter.signBacklog.total() > MAX_WAITING) {
      meter.stop(Stage.SIGNING, post.home(), post.at());
    }
  }

  /** Passes on the posts signed since the last call, each with the time when its signature came. */
  void collect(Consumer<SignedPost> sink) {
    for (Answer answer; (answer = answers.poll()) != null; ) {
      Post post = answer.outgoing.post();
      PostList list = answer.outgoing.list();
      if (answer.signature != null) {
        sink.accept(new SignedPost(answer.at, post, answer.signature, list));
      } else if (meter.isStopped()
          || (answer.failure instanceof SignException e
              && e.reason() == SignException.Reason.OVERLOADED)) {
        meter.signBacklog.move(answer.at, -PostList.size(list));
        meter.failed += PostList.size(list);
        meter.stop(Stage.SIGNING, post.home(), answer.at);
      } else {
        throw ReplayFailure.because("signing failed", answer.failure);
      }
    }
  }

  /** Counts a signed post. Its time must be final, since the latency is taken from it. */
  void count(SignedPost signedPost) {
    byte[] signature = signedPost.signature();
    meter.signBacklog.move(signedPost.at(), -PostList.size(signedPost.list()));
    meter.signed(signedPost.post(), signedPost.list(), signedPost.at(), signature.length);
    // Batches are counted from the signatures, since a service reports nothing else about them.
    if (signedPost.list() != null) {
      SignatureHeads.parts(signature).forEach(part -> countBatch(part.head(), signedPost.at()));
    } else if (!SignatureHeads.areSame(signature, lastSignature)) {
      countBatch(SignatureHeads.parse(signature).head(), signedPost.at());
    }
    lastSignature = signature;
  }

  private void countBatch(Head head, long at) {
    if (recentHeads.add(ByteBuffer.wrap(head.batchRoot()))) {
      int size = head.batchSize();
      meter.seals.count(at, 1);
      meter.batchSizes.merge(size == 1 ? 1 : Integer.highestOneBit(size - 1) * 2, 1L, Long::sum);
      if (recentHeads.size() > RECENT_HEADS) {
        recentHeads.remove(recentHeads.iterator().next());
      }
    }
  }
}
