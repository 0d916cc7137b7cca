package org.splicesig.threshold.party;

import com.google.protobuf.ByteString;
import io.grpc.Status;
import java.io.ByteArrayOutputStream;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.splicesig.Message;
import org.splicesig.grpc.addon.MemberChannels;
import org.splicesig.proto.v1.GreetRequest;
import org.splicesig.proto.v1.GreetResponse;
import org.splicesig.threshold.net.FrameRouter;
import org.splicesig.threshold.net.MemberCallHandler;
import org.splicesig.threshold.net.MemberDirectory;
import org.splicesig.threshold.net.RunMailbox;
import org.splicesig.threshold.net.RunStalledException;
import org.splicesig.threshold.net.ThresholdRpc;
import org.splicesig.threshold.protocol.Frame;

/**
 * The handshake before key generation. Each party waits until all the others answer with the same
 * roster, and hashes 32 random bytes from each into the nonce. Its own bytes ensure freshness.
 */
public final class KeygenHandshake {
  private static final int ENTROPY_BYTES = 32;
  private static final long PAUSE_MILLIS = 200;
  private static final long CALL_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final MemberDirectory directory;
  private final int self;
  private final MemberChannels peers;
  private final GreetResponse own;
  private final Set<Integer> differing = new ConcurrentSkipListSet<>();

  public KeygenHandshake(
      MemberDirectory directory, int self, MemberChannels peers, ByteString roster) {
    this.directory = directory;
    this.self = self;
    this.peers = peers;
    byte[] entropy = new byte[ENTROPY_BYTES];
    new SecureRandom().nextBytes(entropy);
    own =
        GreetResponse.newBuilder()
            .setRoster(roster)
            .setEntropy(ByteString.copyFrom(entropy))
            .build();
  }

  public MemberCallHandler<GreetRequest, GreetResponse> route() {
    return new MemberCallHandler<>(
        ThresholdRpc.GREET,
        directory.parties(),
        (request, caller) -> {
          // Compare here too: a caller with another roster may exit before this party calls it.
          compare(caller + 1, request.getRoster());
          return CompletableFuture.completedFuture(own);
        });
  }

  private void compare(int party, ByteString roster) {
    if (!roster.equals(own.getRoster())) {
      differing.add(party);
    }
  }

  /**
   * Returns the nonce once all parties answer in one pass, so an earlier restart does no harm.
   *
   * @param waiting receives the missing parties and the reasons, whenever those change
   */
  public byte[] await(long nanos, Consumer<String> waiting)
      throws RunStalledException, InterruptedException {
    long deadline = System.nanoTime() + nanos;
    String told = "";
    while (true) {
      List<String> missing = new ArrayList<>();
      byte[] nonce = pass(missing, Math.min(nanos, CALL_NANOS));
      if (!differing.isEmpty()) {
        throw new RunStalledException(
            "the roster of %s has other parties or settings than this one"
                .formatted(directory.names(differing)));
      }
      if (missing.isEmpty()) {
        return nonce;
      }
      String who = String.join(", ", missing);
      if (System.nanoTime() - deadline >= 0) {
        throw new RunStalledException("the time ran out waiting for " + who);
      }
      if (!who.equals(told)) {
        waiting.accept("waiting for " + who);
        told = who;
      }
      Thread.sleep(PAUSE_MILLIS);
    }
  }

  /** Checks that all parties have this nonce. Otherwise they would ignore each other's frames. */
  public void agree(byte[] nonce, FrameRouter router, long nanos)
      throws RunStalledException, InterruptedException {
    List<Integer> others = directory.peersOf(self);
    ByteString run = own.getRoster();
    ByteString body = ByteString.copyFrom(nonce);
    try (RunMailbox mailbox = router.open(run, others, nanos)) {
      mailbox
          .send(others.stream().map(peer -> new Frame(run, 1, self, peer, body)).toList())
          .join();
      Set<Integer> agreed = new HashSet<>();
      while (agreed.size() < others.size()) {
        Frame frame = mailbox.take();
        if (!frame.body().equals(body)) {
          throw new RunStalledException(
              mailbox.name(frame.from())
                  + " has another nonce, as when a party restarts at the wrong moment");
        }
        agreed.add(frame.from());
      }
    }
  }

  private byte[] pass(List<String> missing, long nanos) throws InterruptedException {
    GreetRequest request = GreetRequest.newBuilder().setRoster(own.getRoster()).build();
    List<CompletableFuture<GreetResponse>> answers =
        directory.numbers().stream()
            .map(
                party ->
                    party == self
                        ? CompletableFuture.completedFuture(own)
                        : peers.call(party, ThresholdRpc.GREET, request, nanos))
            .toList();
    ByteArrayOutputStream entropy = new ByteArrayOutputStream();
    for (int party : directory.numbers()) {
      try {
        GreetResponse answer = answers.get(party - 1).get();
        compare(party, answer.getRoster());
        entropy.writeBytes(Arrays.copyOf(answer.getEntropy().toByteArray(), ENTROPY_BYTES));
      } catch (ExecutionException e) {
        boolean serving = MemberChannels.status(e).getCode() == Status.Code.UNIMPLEMENTED;
        missing.add(
            "%s (%s)"
                .formatted(
                    directory.name(party),
                    serving
                        ? "it is serving a key that it already has"
                        : ThresholdRpc.describe(e)));
      }
    }
    return Message.of(entropy.toByteArray()).digest();
  }
}
