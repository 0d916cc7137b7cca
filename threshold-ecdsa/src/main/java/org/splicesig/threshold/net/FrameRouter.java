package org.splicesig.threshold.net;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import com.google.protobuf.ByteString;
import io.grpc.Status;
import io.grpc.StatusException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.splicesig.grpc.addon.MemberChannels;
import org.splicesig.proto.v1.DeliverRequest;
import org.splicesig.proto.v1.DeliverResponse;
import org.splicesig.threshold.protocol.Frame;

/**
 * Passes frames between a party's runs and its peers. Thread-safe.
 *
 * <p>A peer may start a run before this party does, so frames for unknown runs are buffered: each
 * peer's newest, up to 256 frames and 4 MiB.
 */
public final class FrameRouter implements AutoCloseable {
  private static final int ID_BYTES = 32;
  private static final int EARLY_FRAMES = 256;
  private static final int EARLY_BYTES = 4 << 20;

  /** The shortest deadline of a send, so that a run that has timed out can still send notices. */
  private static final long LEAST_NANOS = TimeUnit.SECONDS.toNanos(2);

  final MemberDirectory directory;
  private final int self;
  private final MemberChannels peers;

  @GuardedBy("this")
  private final Map<ByteString, RunMailbox> mailboxes = new HashMap<>();

  @GuardedBy("this")
  private final Map<Integer, Deque<Frame>> early = new HashMap<>();

  @GuardedBy("this")
  private boolean closed;

  public FrameRouter(MemberDirectory directory, int self, MemberChannels peers) {
    this.directory = directory;
    this.self = self;
    this.peers = peers;
  }

  /** Returns the handler that receives peers' frames. */
  public MemberCallHandler<DeliverRequest, DeliverResponse> route() {
    return new MemberCallHandler<>(
        ThresholdRpc.DELIVER,
        directory.parties(),
        (request, caller) -> {
          take(frame(request, caller + 1));
          return CompletableFuture.completedFuture(DeliverResponse.getDefaultInstance());
        });
  }

  private Frame frame(DeliverRequest request, int caller) throws StatusException {
    if (request.getSender() != caller || request.getRecipient() != self) {
      throw Status.PERMISSION_DENIED
          .withDescription("its roster numbers the parties differently")
          .asException();
    }
    if (request.getRun().size() != ID_BYTES || request.getBody().size() > Frame.MAX_BODY_BYTES) {
      throw Status.INVALID_ARGUMENT.withDescription("the frame has a wrong length").asException();
    }
    return new Frame(request.getRun(), request.getRound(), caller, self, request.getBody());
  }

  synchronized void take(Frame frame) {
    RunMailbox mailbox = mailboxes.get(frame.run());
    if (mailbox != null) {
      mailbox.put(frame);
      return;
    }
    Deque<Frame> kept = early.computeIfAbsent(frame.from(), peer -> new ArrayDeque<>());
    kept.add(frame);
    int bytes = kept.stream().mapToInt(each -> each.body().size()).sum();
    while (kept.size() > EARLY_FRAMES || bytes > EARLY_BYTES) {
      bytes -= kept.remove().body().size();
    }
  }

  /** Registers a run, and hands it any frames that were buffered for it. */
  public synchronized RunMailbox open(ByteString run, List<Integer> others, long nanos)
      throws RunStalledException {
    RunMailbox mailbox = new RunMailbox(run, others, this, System.nanoTime() + nanos);
    if (closed || mailboxes.putIfAbsent(run, mailbox) != null) {
      throw new RunStalledException(closed ? "this party is stopping" : "the run is already open");
    }
    for (Deque<Frame> kept : early.values()) {
      kept.stream().filter(frame -> frame.run().equals(run)).forEach(mailbox::put);
      kept.removeIf(frame -> frame.run().equals(run));
    }
    return mailbox;
  }

  synchronized void remove(ByteString run, RunMailbox mailbox) {
    mailboxes.remove(run, mailbox);
  }

  /** Wakes every run that includes a peer, as if the peer had given up. */
  public synchronized void cutOff(int peer) {
    mailboxes.forEach(
        (run, mailbox) ->
            mailbox.cutOff(new Frame(run, Frame.NOTICE, peer, self, ByteString.EMPTY)));
  }

  CompletableFuture<DeliverResponse> send(Frame frame, long nanos) {
    DeliverRequest request =
        DeliverRequest.newBuilder()
            .setRun(frame.run())
            .setRound(frame.round())
            .setSender(frame.from())
            .setRecipient(frame.to())
            .setBody(frame.body())
            .build();
    return peers.call(frame.to(), ThresholdRpc.DELIVER, request, Math.max(nanos, LEAST_NANOS));
  }

  /** Stops every run, and ends the connections. */
  @Override
  public void close() {
    synchronized (this) {
      closed = true;
      mailboxes.values().forEach(mailbox -> mailbox.stop("this party is stopping"));
      early.clear();
    }
    peers.close();
  }
}
