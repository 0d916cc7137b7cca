package org.splicesig.replay.run;

import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.Message;
import org.splicesig.SignException;
import org.splicesig.Signer;
import org.splicesig.replay.result.Stage;
import org.splicesig.replay.result.StreamChoice;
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
      Post post, long at, byte @Nullable [] signature, @Nullable Throwable failure) {}

  private final StreamChoice stream;
  private final ReplayBodies bodies;
  private final Meter meter;
  private final LongSupplier clock;
  private final Queue<Answer> answers = new ConcurrentLinkedQueue<>();
  private final Set<ByteBuffer> recentHeads = new LinkedHashSet<>();
  private byte[] lastSignature = SignatureHeads.NONE;

  SignSubmitter(StreamChoice stream, ReplayBodies bodies, Meter meter, LongSupplier clock) {
    this.stream = stream;
    this.bodies = bodies;
    this.meter = meter;
    this.clock = clock;
  }

  void submit(Post post, Signer signer) {
    meter.messages.count(post.at(), 1);
    Message message = bodies.of(post.id(), post.size());
    if (stream == StreamChoice.CONVERSATION) {
      sign(post, message, signer);
    } else {
      for (int i = 0; i < post.to().length; i++) {
        sign(post.onlyFor(i), message, signer);
      }
    }
    if (meter.signBacklog.total() > MAX_WAITING) {
      meter.stop(Stage.SIGNING, post.home(), post.at());
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The handler takes both outcomes.
  private void sign(Post post, Message message, Signer signer) {
    meter.signBacklog.move(post.at(), 1);
    // The stream's name includes the sender's server, because one service may sign for them all.
    signer
        .sign(message, Long.toHexString(StatelessRandom.mix(post.home(), post.stream())))
        .handle((signed, e) -> answers.add(new Answer(post, clock.getAsLong(), signed, e)));
  }

  /** Passes on the posts signed since the last call, each with the time when its signature came. */
  void collect(Consumer<SignedPost> sink) {
    for (Answer answer; (answer = answers.poll()) != null; ) {
      if (answer.signature != null) {
        sink.accept(new SignedPost(answer.at, answer.post, answer.signature));
      } else if (meter.isStopped()
          || (answer.failure instanceof SignException e
              && e.reason() == SignException.Reason.OVERLOADED)) {
        meter.signBacklog.move(answer.at, -1);
        meter.failed++;
        meter.stop(Stage.SIGNING, answer.post.home(), answer.at);
      } else {
        throw ReplayFailure.because("signing failed", answer.failure);
      }
    }
  }

  /** Counts a signed post. Its time must be final, since the latency is taken from it. */
  void count(SignedPost signedPost) {
    byte[] signature = signedPost.signature();
    meter.signBacklog.move(signedPost.at(), -1);
    meter.signatures.count(signedPost.at(), 1);
    meter.signatureBytes += signature.length;
    meter.signedBy[signedPost.post().home()]++;
    meter.answered(
        Stage.SIGNING, signedPost.post().home(), signedPost.post().at(), signedPost.at());
    // Batches are counted from the signatures, since a service reports nothing else about them.
    if (!SignatureHeads.areSame(signature, lastSignature)
        && recentHeads.add(ByteBuffer.wrap(signature, 0, SignatureHeads.PREFIX))) {
      int size = SignatureHeads.parse(signature).head().batchSize();
      meter.seals.count(signedPost.at(), 1);
      meter.batchSizes.merge(size == 1 ? 1 : Integer.highestOneBit(size - 1) * 2, 1L, Long::sum);
      if (recentHeads.size() > RECENT_HEADS) {
        recentHeads.remove(recentHeads.iterator().next());
      }
    }
    lastSignature = signature;
  }
}
