package org.splicesig.threshold.party;

import com.google.protobuf.ByteString;
import io.grpc.Status;
import io.grpc.StatusException;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.splicesig.cosign.history.Behind;
import org.splicesig.cosign.history.Examiner;
import org.splicesig.cosign.history.Refusal;
import org.splicesig.cosign.net.QuietLog;
import org.splicesig.cosign.net.RealLoop;
import org.splicesig.internal.Format;
import org.splicesig.proto.v1.DescribeResponse;
import org.splicesig.proto.v1.SignHeadRequest;
import org.splicesig.proto.v1.SignHeadResponse;
import org.splicesig.threshold.net.Directory;
import org.splicesig.threshold.net.Line;
import org.splicesig.threshold.net.Route;
import org.splicesig.threshold.net.Rpc;
import org.splicesig.threshold.net.Stalled;
import org.splicesig.threshold.net.Switchboard;
import org.splicesig.threshold.protocol.Abort;
import org.splicesig.threshold.protocol.Bans;
import org.splicesig.threshold.protocol.Check;
import org.splicesig.threshold.protocol.KeyShare;
import org.splicesig.threshold.protocol.Party;
import org.splicesig.threshold.protocol.Signing;
import org.splicesig.threshold.store.Records;

/**
 * The only place where a party signs. It signs a coordinator's head once {@link Examiner} has
 * approved it. Each run has its own thread. Thread-safe.
 */
public final class Signatory implements AutoCloseable {
  private static final long LONGEST_RUN_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final Directory directory;
  private final KeyShare share;
  private final Bans bans;
  private final Party party;
  private final Examiner examiner;
  private final Switchboard board;
  private final List<OpenRuns> runs;
  private final AtomicBoolean journalFailed = new AtomicBoolean();
  private final QuietLog log = new QuietLog(Rpc.LOG);
  private final ExecutorService threads =
      Executors.newCachedThreadPool(RealLoop.daemons("splicesig-party"));

  public Signatory(Directory directory, KeyShare share, Records records, Switchboard board) {
    this.directory = directory;
    this.share = share;
    bans = records.bans;
    examiner = records.examiner;
    this.board = board;
    party = new Party(share, bans, new SecureRandom());
    runs = directory.coordinators().stream().map(each -> new OpenRuns()).toList();
  }

  public Route<?, ?>[] routes() {
    return new Route<?, ?>[] {
      board.route(),
      new Route<>(Rpc.SIGN_HEAD, directory.coordinators(), this::submit),
      new Route<>(
          Rpc.DESCRIBE,
          directory.coordinators(),
          (request, caller) ->
              runs.get(caller)
                  .cancelledRuns()
                  .thenApplyAsync(none -> describe(runs.get(caller)), threads))
    };
  }

  private DescribeResponse describe(OpenRuns callers) {
    return DescribeResponse.newBuilder()
        .setKeyId(ByteString.copyFrom(share.key().publicKey().id().bytes()))
        .addAllBanned(bans.banned())
        .setTrouble(trouble())
        .addAllAwaited(callers.awaited())
        .build();
  }

  private String trouble() {
    return !bans.isHealthy()
        ? "it could not store its bans"
        : !examiner.isHealthy() ? "its journal has failed" : "";
  }

  private CompletableFuture<SignHeadResponse> submit(SignHeadRequest request, int coordinator)
      throws StatusException {
    if (request.getProposal().getEntriesCount() > Examiner.MAX_EPOCH) {
      throw Status.INVALID_ARGUMENT
          .withDescription("there are more entries than an epoch has")
          .asException();
    }
    OpenRuns open = runs.get(coordinator);
    OpenRuns.Ticket ticket = open.admit();
    CompletableFuture<SignHeadResponse> answer = ticket.answer;
    try {
      threads.execute(
          () -> {
            try {
              answer.complete(decide(request, ticket).build());
            } catch (InterruptedException | RuntimeException | Error e) {
              Rpc.LOG.log(System.Logger.Level.ERROR, "a run failed: " + e);
              answer.completeExceptionally(Status.INTERNAL.asException());
            } finally {
              open.release(ticket);
            }
          });
    } catch (RejectedExecutionException | OutOfMemoryError e) {
      open.release(ticket);
      throw Status.UNAVAILABLE
          .withDescription("it is stopping, or has no thread to spare")
          .asException();
    }
    return answer;
  }

  private SignHeadResponse.Builder decide(SignHeadRequest request, OpenRuns.Ticket ticket)
      throws InterruptedException {
    SignHeadResponse.Builder response = SignHeadResponse.newBuilder();
    try {
      // Check this first, so that a head that cannot be signed is not written to the journal.
      party.requireAble(request.getSignersList(), request.getNonce().toByteArray());
      examiner.approve(request.getProposal());
      return response.setFragment(sign(request, ticket));
    } catch (Behind behind) {
      return response.setNeedsEntriesFrom(behind.from());
    } catch (Refusal refusal) {
      log.log(System.Logger.Level.WARNING, "refused a head: " + refusal.getMessage());
      return response.setRefusal(refusal.getMessage());
    } catch (IOException e) {
      if (!journalFailed.getAndSet(true)) {
        Rpc.LOG.log(
            System.Logger.Level.ERROR, "cannot sign, as the journal has failed: " + e.getMessage());
      }
      return response.setRefusal(trouble());
    } catch (Stalled stalled) {
      log.log(System.Logger.Level.WARNING, "a run ended early: " + stalled.getMessage());
      return response.setAbort(stalled.getMessage());
    } catch (Abort abort) {
      report(abort);
      // Report a ban even if storing it failed. Silence would tell a cheat just as much, and the
      // report puts the ban in the coordinator's log and stops it from trying again.
      return abort.isBan()
          ? response.setBanned(abort.peer())
          : response.setAbort(abort.describe(directory::name));
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A failed delivery stops the line.
  private ByteString sign(SignHeadRequest request, OpenRuns.Ticket ticket)
      throws Abort, Stalled, InterruptedException {
    List<Integer> signers = request.getSignersList();
    byte[] data = Format.sealedData(request.getProposal().getHead().toByteArray());
    Signing run = party.sign(signers, data, request.getNonce().toByteArray());
    List<Integer> others = signers.stream().filter(signer -> signer != share.party()).toList();
    try (Line line = board.open(run.id(), others, LONGEST_RUN_NANOS)) {
      ticket.line = line;
      ticket.answer.whenComplete((response, failure) -> line.stop("the coordinator gave it up"));
      try {
        line.send(run.start());
        while (run.result().isEmpty()) {
          line.send(run.receive(line.take()));
        }
        return run.result().get();
      } catch (Abort | Stalled | RuntimeException e) {
        // Peers hear nothing of a ban that is not on disk.
        if (bans.isHealthy()) {
          line.send(run.abandon());
        }
        throw e;
      }
    } finally {
      run.abandon();
    }
  }

  /** Logs an abort. Only new bans skip the rate limit, since a peer could repeat the others. */
  private void report(Abort abort) {
    if (!abort.isBan() && abort.check() == Check.BANS_UNSAVED) {
      log.log(
          System.Logger.Level.ERROR,
          "cannot sign, as the bans could not be stored (%s). Mend that, and restart"
              .formatted(abort.getCause()));
      return;
    }
    if (!abort.isBan() || abort.check() == Check.BANNED) {
      log.log(System.Logger.Level.WARNING, "a run ended early: " + abort.describe(directory::name));
      return;
    }
    board.cutOff(abort.peer());
    String name = directory.name(abort.peer());
    Rpc.LOG.log(
        System.Logger.Level.ERROR,
        abort.check() == Check.BANS_UNSAVED
            ? "%s cheated, and its ban could not be stored (%s). This party has stopped signing. Start it again only with --ban %1$s"
                .formatted(name, abort.getCause())
            : "%s cheated, and is banned for good. Back up the bans, and plan a new key"
                .formatted(name));
  }

  /** Ends the runs, and waits for them: one may be storing a ban. */
  @Override
  public void close() {
    threads.shutdown();
    board.close();
    try {
      threads.awaitTermination(LONGEST_RUN_NANOS, TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
