package org.splicesig.cosign;

import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import com.google.protobuf.UnsafeByteOperations;
import io.grpc.CallOptions;
import io.grpc.Deadline;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.splicesig.RejectedException;
import org.splicesig.SignException;
import org.splicesig.SignatureInfo;
import org.splicesig.cosign.stamp.CompactProofs;
import org.splicesig.cosign.stamp.StampMethods;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.grpc.addon.UnaryCalls;
import org.splicesig.grpc.client.Backoff;
import org.splicesig.grpc.client.RpcFailure;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.internal.HashChecker;
import org.splicesig.internal.Require;
import org.splicesig.proto.v1.TimestampItem;
import org.splicesig.proto.v1.TimestampRequest;
import org.splicesig.proto.v1.TimestampResponse;

/**
 * Gets timestamps from a witness group's leader, or from any of its witnesses. Thread-safe.
 *
 * <pre>{@code
 * try (TimestampClient client = TimestampClient.open(SplicesigClient.at("localhost:50051"))) {
 *   Receipt receipt = client.timestamp(Message.of("hello").digest());
 * }
 * }</pre>
 *
 * <p>It checks that each receipt's hashes lead from its digest to its head. It has no roster, so
 * checking the seal is left to {@link Receipt#verify(Roster, byte[])}.
 */
public final class TimestampClient implements AutoCloseable {
  /** Fits a server's default limits, yet makes a call's overhead small beside its hashing. */
  private static final int CALL_DIGESTS = 4096;

  /** The limit for each calling thread. It is half of a client's default quota. */
  private static final int DIGESTS_IN_FLIGHT = 1 << 15;

  private final ManagedChannel channel;
  private final String keyName;
  private final long timeoutNanos;

  private TimestampClient(SplicesigClient server, String keyName, Duration timeout) {
    this.keyName = Objects.requireNonNull(keyName, "keyName");
    timeoutNanos = Require.positiveNanos("timeout", timeout);
    channel = server.channel();
  }

  /** Opens a client for the server's default key, with a timeout of 30 seconds. */
  public static TimestampClient open(SplicesigClient server) {
    return open(server, "", Duration.ofSeconds(30));
  }

  /**
   * Opens a client with a connection of its own, made on first use. It takes the address, TLS and
   * credentials from {@code server}, and fails as opening a signer does.
   *
   * @param keyName one of the leader's keys; empty for its default, and for a witness
   * @param timeout how long a caller may go without any of its digests being answered
   */
  public static TimestampClient open(SplicesigClient server, String keyName, Duration timeout) {
    return new TimestampClient(server, keyName, timeout);
  }

  /** Waits for one digest's receipt, and fails as {@link #timestamp(List)} does. */
  public Receipt timestamp(byte[] digest) throws SignException, InterruptedException {
    return timestamp(List.of(digest)).get(0);
  }

  /**
   * Waits for the receipts of any number of SHA-256 digests, and returns them in the same order.
   * While the server is overloaded or unavailable it tries again, until the timeout.
   *
   * @throws SignException if any digest got no receipt, or a wrong one. It is safe to ask again
   * @throws IllegalArgumentException unless each digest has 32 bytes
   */
  public List<Receipt> timestamp(List<byte[]> digests) throws SignException, InterruptedException {
    List<byte[]> all = List.copyOf(digests);
    for (byte[] digest : all) {
      Require.inRange("a SHA-256 digest's length", digest.length, HASH_BYTES, HASH_BYTES);
    }
    List<Receipt> receipts = new ArrayList<>(all.size());
    try {
      fetch(all, CALL_DIGESTS, receipts);
      fetch(all, Wire.SAFE_FRAME_ITEMS, receipts);
    } catch (RejectedException e) {
      throw new SignException(
          SignException.Reason.UNAVAILABLE,
          channel.authority() + ": the server sent a wrong receipt (" + e.getMessage() + ")",
          e);
    }
    return receipts;
  }

  /** Appends the missing receipts. Returns early if the server may need smaller calls. */
  private void fetch(List<byte[]> digests, int callSize, List<Receipt> receipts)
      throws RejectedException, SignException, InterruptedException {
    Queue<Call> calls = new ArrayDeque<>();
    int most = DIGESTS_IN_FLIGHT / callSize;
    try {
      for (int sent = receipts.size(), window = most; receipts.size() < digests.size(); ) {
        while (sent < digests.size() && calls.size() < window) {
          int end = Math.min(digests.size(), sent + callSize);
          calls.add(new Call(digests.subList(sent, end)));
          sent = end;
        }
        Call oldest = calls.element();
        TimestampResponse response = oldest.await();
        if (response == null) {
          return;
        }
        read(response, calls.remove().digests, receipts);
        window = oldest.retried ? Math.max(1, window / 2) : Math.min(most, window + 1);
      }
    } finally {
      calls.forEach(call -> call.response.cancel(false));
    }
  }

  private static void read(TimestampResponse response, List<byte[]> digests, List<Receipt> out)
      throws RejectedException {
    CompactProofs span = new CompactProofs(response, digests);
    byte[] signature = response.getSignature().toByteArray();
    new HashChecker().check(span.root().message(), signature);
    SignatureInfo info = SignatureInfo.parse(signature);
    for (int i = 0; i < digests.size(); i++) {
      out.add(new Receipt(span.proof(i), signature, info));
    }
  }

  /** Ends the connection. Callers that are waiting fail as closed. */
  @Override
  public void close() {
    channel.shutdownNow();
  }

  /** One request, retried until it is answered or times out. Not thread-safe. */
  private final class Call {
    final List<byte[]> digests;
    private final TimestampRequest request;
    CompletableFuture<TimestampResponse> response;
    boolean retried;

    Call(List<byte[]> digests) {
      this.digests = digests;
      TimestampRequest.Builder builder =
          TimestampRequest.newBuilder().setKey(keyName).setCompact(true);
      for (byte[] digest : digests) {
        builder.addItems(
            TimestampItem.newBuilder().setDigest(UnsafeByteOperations.unsafeWrap(digest)).build());
      }
      request = builder.build();
      response = send(Deadline.after(timeoutNanos, TimeUnit.NANOSECONDS));
    }

    private CompletableFuture<TimestampResponse> send(Deadline deadline) {
      return UnaryCalls.unary(
          () -> channel,
          StampMethods.TIMESTAMP,
          CallOptions.DEFAULT.withDeadline(deadline),
          request);
    }

    /** Returns null if the server refused a request that may be too large for its limits. */
    @Nullable TimestampResponse await() throws SignException, InterruptedException {
      RpcFailure fault = null;
      Deadline deadline = Deadline.after(timeoutNanos, TimeUnit.NANOSECONDS);
      for (int failures = 1; ; failures++) {
        long pause = new Backoff().retryAt(0, failures);
        try {
          return response.get();
        } catch (ExecutionException e) {
          Status status = Status.fromThrowable(e);
          if (digests.size() > Wire.SAFE_FRAME_ITEMS
              && (status.getCode() == Status.Code.INVALID_ARGUMENT
                  || status.getCode() == Status.Code.RESOURCE_EXHAUSTED)) {
            return null;
          }
          // Keep an earlier attempt's failure, which says more than a final timeout does.
          if (fault == null || status.getCode() != Status.Code.DEADLINE_EXCEEDED) {
            fault =
                channel.isShutdown()
                    ? RpcFailure.CLOSED
                    : RpcFailure.of(channel.authority(), status);
          }
          if (!fault.retryable() || deadline.timeRemaining(TimeUnit.NANOSECONDS) <= pause) {
            throw fault.unsigned();
          }
        }
        TimeUnit.NANOSECONDS.sleep(pause);
        retried = true;
        response = send(deadline);
      }
    }
  }
}
