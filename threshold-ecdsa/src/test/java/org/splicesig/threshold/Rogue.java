package org.splicesig.threshold;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.function.UnaryOperator;
import org.splicesig.internal.Format;
import org.splicesig.proto.v1.DescribeResponse;
import org.splicesig.proto.v1.SignHeadRequest;
import org.splicesig.proto.v1.SignHeadResponse;
import org.splicesig.threshold.net.FrameRouter;
import org.splicesig.threshold.net.MemberCallHandler;
import org.splicesig.threshold.net.MemberDirectory;
import org.splicesig.threshold.net.PartyServer;
import org.splicesig.threshold.net.PinnedTls;
import org.splicesig.threshold.net.RunMailbox;
import org.splicesig.threshold.net.RunStalledException;
import org.splicesig.threshold.net.ThresholdRpc;
import org.splicesig.threshold.protocol.Bans;
import org.splicesig.threshold.protocol.Frame;
import org.splicesig.threshold.protocol.Party;
import org.splicesig.threshold.protocol.ProtocolAbortException;
import org.splicesig.threshold.protocol.SigningProtocol;

/** A party with a real share, whose frames and answers a test may alter or withhold. */
final class Rogue implements AutoCloseable {
  /** Returns null to withhold a frame. */
  volatile UnaryOperator<Frame> frames = UnaryOperator.identity();

  volatile UnaryOperator<SignHeadResponse> answers = UnaryOperator.identity();
  volatile List<Integer> claimedBans = List.of();
  final BlockingQueue<SignHeadRequest> asked = new LinkedBlockingQueue<>();
  final Semaphore sent = new Semaphore(0);

  private final Party party;
  private final int self;
  private final FrameRouter router;
  private final PartyServer listener;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  Rogue(GroupFixture group, int self) throws IOException {
    this.self = self;
    MemberDirectory directory = group.roster.directory;
    party =
        new Party(
            group.shares().get(self - 1), new Bans(List.of(), none -> {}), new SecureRandom());
    PinnedTls tls = GroupFixture.IDENTITIES.get(self).tls();
    router = new FrameRouter(directory, self, tls.dial(directory));
    DescribeResponse well =
        DescribeResponse.newBuilder().setKeyId(ByteString.copyFrom(group.key.id().bytes())).build();
    listener =
        new PartyServer(
            tls,
            group.roster.addressOf(self),
            router.route(),
            new MemberCallHandler<>(
                ThresholdRpc.DESCRIBE,
                directory.coordinators(),
                (request, caller) ->
                    CompletableFuture.completedFuture(
                        well.toBuilder().addAllBanned(claimedBans).build())),
            new MemberCallHandler<>(
                ThresholdRpc.SIGN_HEAD,
                directory.coordinators(),
                (request, caller) ->
                    CompletableFuture.supplyAsync(() -> answers.apply(sign(request)), threads)));
    group.parties.put(self, this);
  }

  /** Spoils a round in a way that fails a secret check whatever the secret. */
  static UnaryOperator<Frame> spoiling(int round) {
    return frame -> {
      if (frame.round() != round) {
        return frame;
      }
      byte[] body = frame.body().toByteArray();
      // Round 1 ends with the check's values. In round 2, mu is followed by two points and a
      // scalar.
      body[body.length - (round == 1 ? 1 : 99)] ^= 1;
      return new Frame(frame.run(), round, frame.from(), frame.to(), ByteString.copyFrom(body));
    };
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private SignHeadResponse sign(SignHeadRequest request) {
    asked.add(request);
    List<Integer> signers = request.getSignersList();
    try {
      SigningProtocol run =
          party.sign(
              signers,
              Format.sealedData(request.getProposal().getHead().toByteArray()),
              request.getNonce().toByteArray());
      try (RunMailbox line =
          router.open(
              run.id(),
              signers.stream().filter(s -> s != self).toList(),
              GroupFixture.LONG.toNanos())) {
        for (List<Frame> out = run.start(); ; out = run.receive(line.take())) {
          line.send(out.stream().map(frames).filter(Objects::nonNull).toList());
          sent.release(out.size());
          if (run.result().isPresent()) {
            return SignHeadResponse.newBuilder().setFragment(run.result().get()).build();
          }
        }
      }
    } catch (ProtocolAbortException | RunStalledException | InterruptedException e) {
      return SignHeadResponse.newBuilder().setAbort(e.getMessage()).build();
    }
  }

  @Override
  public void close() {
    router.close();
    listener.close();
    threads.shutdown();
  }
}
