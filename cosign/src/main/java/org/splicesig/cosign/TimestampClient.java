package org.splicesig.cosign;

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
import org.splicesig.RejectedException;
import org.splicesig.SignException;
import org.splicesig.SignatureInfo;
import org.splicesig.cosign.net.Calls;
import org.splicesig.cosign.stamp.Proof;
import org.splicesig.cosign.stamp.Root;
import org.splicesig.cosign.stamp.StampMethods;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.grpc.client.Backoff;
import org.splicesig.grpc.client.Fault;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.internal.Format;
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
  /** For each caller: half of a client's default quota, at the most that any server must take. */
  private static final int CALLS_IN_FLIGHT = 128;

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
    all.forEach(Proof::checkDigest);
    List<Receipt> receipts = new ArrayList<>(all.size());
    Queue<Call> calls = new ArrayDeque<>();
    int window = CALLS_IN_FLIGHT;
    try {
      for (int sent = 0; receipts.size() < all.size(); ) {
        while (sent < all.size() && calls.size() < window) {
          int end = Math.min(all.size(), sent + Wire.SAFE_FRAME_ITEMS);
          calls.add(new Call(all.subList(sent, end)));
          sent = end;
        }
        Call oldest = calls.element();
        read(oldest.await(), oldest.digests, receipts);
        calls.remove();
        window = oldest.retried ? Math.max(1, window / 2) : Math.min(CALLS_IN_FLIGHT, window + 1);
      }
    } catch (RejectedException e) {
      throw new SignException(
          SignException.Reason.UNAVAILABLE,
          channel.authority() + ": the server sent a wrong receipt (" + e.getMessage() + ")",
          e);
    } finally {
      calls.forEach(call -> call.response.cancel(false));
    }
    return receipts;
  }

  private static void read(TimestampResponse response, List<byte[]> digests, List<Receipt> out)
      throws RejectedException {
    if (response.getProofsCount() != digests.size()) {
      throw Format.malformed("there is not one for each digest");
    }
    byte[] signature = response.getSignature().toByteArray();
    SignatureInfo info = SignatureInfo.parse(signature);
    Proof.Follower paths = Receipt.PATHS.get();
    Root signed = null;
    for (int i = 0; i < digests.size(); i++) {
      byte[] proof = response.getProofs(i).toByteArray();
      if (Proof.measure(proof) != proof.length) {
        throw Format.malformed("its path is too long");
      }
      Root root = paths.follow(proof, digests.get(i));
      if (signed == null || !root.isSameAs(signed)) {
        new HashChecker().check(root.message(), signature);
        signed = root;
      }
      out.add(new Receipt(proof, signature, info));
    }
  }

  /** Ends the connection. Callers that are waiting fail as closed. */
  @Override
  public void close() {
    channel.shutdownNow();
  }

  /** One request, sent until it is answered or its time is up. For one thread. */
  private final class Call {
    final List<byte[]> digests;
    private final TimestampRequest request;
    CompletableFuture<TimestampResponse> response;
    boolean retried;

    Call(List<byte[]> digests) {
      this.digests = digests;
      TimestampRequest.Builder builder = TimestampRequest.newBuilder().setKey(keyName);
      for (byte[] digest : digests) {
        builder.addItems(
            TimestampItem.newBuilder().setDigest(UnsafeByteOperations.unsafeWrap(digest)).build());
      }
      request = builder.build();
      response = send(Deadline.after(timeoutNanos, TimeUnit.NANOSECONDS));
    }

    private CompletableFuture<TimestampResponse> send(Deadline deadline) {
      return Calls.unary(
          () -> channel,
          StampMethods.TIMESTAMP,
          CallOptions.DEFAULT.withDeadline(deadline),
          request);
    }

    TimestampResponse await() throws SignException, InterruptedException {
      Fault fault = null;
      Deadline deadline = Deadline.after(timeoutNanos, TimeUnit.NANOSECONDS);
      for (int failures = 1; ; failures++) {
        long pause = new Backoff().retryAt(0, failures);
        try {
          return response.get();
        } catch (ExecutionException e) {
          Status status = Status.fromThrowable(e);
          // An earlier attempt's cause says more than that the last one ran out of time.
          if (fault == null || status.getCode() != Status.Code.DEADLINE_EXCEEDED) {
            fault = channel.isShutdown() ? Fault.CLOSED : Fault.of(channel.authority(), status);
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
