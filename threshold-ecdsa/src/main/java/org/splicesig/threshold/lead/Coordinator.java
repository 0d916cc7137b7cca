package org.splicesig.threshold.lead;

import java.security.SecureRandom;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.splicesig.TimeSource;
import org.splicesig.group.LeaderHistory;
import org.splicesig.grpc.addon.LimitedLog;
import org.splicesig.grpc.addon.MemberChannels;
import org.splicesig.grpc.addon.QuorumException;
import org.splicesig.internal.Daemons;
import org.splicesig.threshold.net.MemberDirectory;
import org.splicesig.threshold.net.ThresholdRpc;
import org.splicesig.threshold.protocol.GroupKey;

/** Starts a coordinator's seals, and holds the state that they share. Thread-safe. */
public final class Coordinator implements AutoCloseable {
  /** How often seals poll all parties, so that a lost spare is logged before it is needed. */
  private static final long SURVEY_NANOS = TimeUnit.SECONDS.toNanos(10);

  public final LeaderHistory history = new LeaderHistory();
  final MemberDirectory directory;
  final GroupKey key;
  final MemberChannels peers;
  final SignerSelector selector;
  final long patienceNanos;
  final long timeoutNanos;
  final SecureRandom random = new SecureRandom();
  final LimitedLog log = new LimitedLog(ThresholdRpc.LOG, TimeSource.system());
  private final ExecutorService threads =
      Executors.newCachedThreadPool(Daemons.named("splicesig-coordinator"));
  private volatile long surveyedAt = System.nanoTime();
  private volatile List<Integer> lastSigners = List.of();

  public Coordinator(
      MemberDirectory directory,
      GroupKey key,
      MemberChannels peers,
      long patienceNanos,
      long timeoutNanos) {
    this.directory = directory;
    this.key = key;
    this.peers = peers;
    this.patienceNanos = patienceNanos;
    this.timeoutNanos = timeoutNanos;
    selector = new SignerSelector(directory);
  }

  public CompletableFuture<byte[]> seal(byte[] data) {
    CompletableFuture<byte[]> seal = new CompletableFuture<>();
    try {
      // Build the proposal on the caller's thread, before the queue appends more to the history.
      SealRetryLoop sealing = new SealRetryLoop(this, data, history.propose(data));
      threads.execute(() -> run(sealing, seal));
    } catch (RuntimeException e) {
      seal.completeExceptionally(isClosed() ? closed() : e);
    }
    return seal;
  }

  private void run(SealRetryLoop sealing, CompletableFuture<byte[]> seal) {
    try {
      if (System.nanoTime() - surveyedAt >= SURVEY_NANOS) {
        survey(timeoutNanos, () -> {});
      }
      seal.complete(sealing.run());
    } catch (QuorumException | InterruptedException | RuntimeException | Error e) {
      seal.completeExceptionally(isClosed() ? closed() : e);
    }
  }

  PartyStatusPoll survey(long nanos, Runnable wakeUp) {
    surveyedAt = System.nanoTime();
    return new PartyStatusPoll(this, nanos, wakeUp);
  }

  void sealedBy(List<Integer> signers) {
    lastSigners = signers;
  }

  public List<String> lastSigners() {
    return lastSigners.stream().map(directory::name).toList();
  }

  boolean isClosed() {
    return threads.isShutdown();
  }

  private static IllegalStateException closed() {
    return new IllegalStateException("the threshold group is closed");
  }

  @Override
  public void close() {
    threads.shutdownNow();
    peers.close();
  }
}
