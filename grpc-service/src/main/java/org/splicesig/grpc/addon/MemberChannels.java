package org.splicesig.grpc.addon;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.grpc.CallOptions;
import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.io.Failures;
import org.splicesig.internal.io.Wording;

/**
 * A member's connections to the others, made on first use. It calls only the addresses that it was
 * given, never one from a message. Thread-safe.
 */
public final class MemberChannels implements AutoCloseable {
  public static final int MAX_DETAIL_CHARS = 200;

  private static final long REST_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  /** Netty follows this with a dump of the bytes. */
  private static final String NOT_TLS = "not an SSL/TLS record";

  /** The JDK gives a peer's TLS alert only as text. */
  private static final Pattern CERTIFICATE_ALERT =
      Pattern.compile("Received fatal alert: (\\w*certificate|unknown_ca)");

  private static final long TELL_NANOS = TimeUnit.SECONDS.toNanos(5);

  /** Bounds an untrusted response, since one full of empty fields grows twentyfold when parsed. */
  private static final int RESPONSE_BYTES = 4096;

  private static final int ABSENTEE_BYTES = MAX_DETAIL_CHARS + 56;

  private final Map<Integer, Long> failedAt = new ConcurrentHashMap<>();

  @GuardedBy("this")
  private final Map<Integer, ManagedChannel> channels = new HashMap<>();

  private final int size;

  @GuardedBy("this")
  private IntFunction<ManagedChannel> dial;

  @GuardedBy("this")
  private boolean closed;

  /** {@code dial} creates the channel to a member, or throws an exception that says why not. */
  public MemberChannels(int size, IntFunction<ManagedChannel> dial) {
    this.size = size;
    this.dial = dial;
  }

  public int size() {
    return size;
  }

  /** Returns the channel to a member, or throws a {@code StatusRuntimeException}. */
  public synchronized ManagedChannel channel(int member) {
    ManagedChannel channel = channels.get(member);
    if (channel == null) {
      channel = open(member);
      channels.put(member, channel);
    }
    // gRPC would wait up to two minutes before it tried again, and miss a member's return.
    if (channel.getState(false) == ConnectivityState.TRANSIENT_FAILURE) {
      channel.enterIdle();
    }
    return channel;
  }

  @GuardedBy("this")
  private ManagedChannel open(int member) {
    if (closed) {
      throw Status.UNAVAILABLE.withDescription("this member is stopping").asRuntimeException();
    }
    try {
      return dial.apply(member);
    } catch (RuntimeException e) {
      throw Status.UNAVAILABLE.withDescription(e.getMessage()).asRuntimeException();
    }
  }

  /** Makes a unary call, which cancelling the future ends. It fails with the call's status. */
  public <Q, R> CompletableFuture<R> call(
      int member, MethodDescriptor<Q, R> method, Q request, long timeoutNanos) {
    CallOptions timed =
        CallOptions.DEFAULT
            .withDeadlineAfter(timeoutNanos, TimeUnit.NANOSECONDS)
            .withMaxInboundMessageSize(RESPONSE_BYTES + size * ABSENTEE_BYTES);
    return UnaryCalls.unary(() -> channel(member), method, timed, request);
  }

  /** Sends without waiting, or drops the message if the member was unavailable within 250 ms. */
  @SuppressWarnings("FutureReturnValueIgnored") // The callback takes the failure.
  public <Q> void tell(int member, MethodDescriptor<Q, ?> method, Q message) {
    Long failed = failedAt.get(member);
    if (failed == null || System.nanoTime() - failed >= REST_NANOS) {
      call(member, method, message, TELL_NANOS)
          .whenComplete(
              (response, failure) -> {
                if (status(failure).getCode() == Status.Code.UNAVAILABLE) {
                  failedAt.put(member, System.nanoTime());
                }
              });
    }
  }

  /** Says why a call failed, in a few printable words. */
  public static String describe(@Nullable Throwable failure) {
    Status status = status(failure);
    Throwable cause = status.getCause();
    String words = cause != null ? Failures.rootMessage(cause) : status.getDescription();
    if (words != null && words.startsWith(NOT_TLS)) {
      return "it does not speak TLS";
    }
    return excerpt(words == null ? status.getCode().name() : words);
  }

  /** Escapes a peer's text and cuts it to 200 ASCII characters, which bounds a response's size. */
  public static String excerpt(String words) {
    String start = words.substring(0, Math.min(words.length(), MAX_DETAIL_CHARS));
    byte[] ascii = Wording.printable(start).getBytes(US_ASCII);
    return new String(ascii, 0, Math.min(ascii.length, MAX_DETAIL_CHARS), US_ASCII);
  }

  /** Returns whether a member was reached, and turned down this one's token or certificate. */
  public static boolean isDenial(@Nullable Throwable failure) {
    Status.Code code = status(failure).getCode();
    return code == Status.Code.UNAUTHENTICATED
        || code == Status.Code.PERMISSION_DENIED
        || CERTIFICATE_ALERT.matcher(describe(failure)).find();
  }

  public static Status status(@Nullable Throwable failure) {
    return failure == null
        ? Status.OK
        : Status.fromThrowable(failure instanceof CompletionException e ? e.getCause() : failure);
  }

  /** Makes new connections from now on, and lets calls on the old ones end. */
  public synchronized void reconnect(IntFunction<ManagedChannel> dial) {
    this.dial = dial;
    channels.values().forEach(ManagedChannel::shutdown);
    channels.clear();
  }

  @Override
  public synchronized void close() {
    closed = true;
    channels.values().forEach(ManagedChannel::shutdownNow);
    channels.clear();
  }
}
