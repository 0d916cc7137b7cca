package org.splicesig.grpc.server;

import com.google.protobuf.Parser;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.Status;
import io.grpc.StatusException;
import io.grpc.SynchronizationContext;
import java.lang.System.Logger.Level;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.splicesig.grpc.transport.InboundMeter;
import org.splicesig.grpc.transport.ReceiveWindows;

/**
 * What every call does before and after its work: authenticate, admit, and account for memory until
 * the client has taken the answer.
 *
 * <p>A call is an actor. Events from the transport, the queues and the timers all pass through
 * {@link #run}, which does one at a time with no lock held, so subclasses need no other care.
 *
 * <p>A frame is read only when the last has been admitted. A unary call that cannot be admitted is
 * refused; a stream holds the frame and waits, and HTTP/2 flow control then stops the client. Room
 * is given back only once the transport has taken the results, so a client that stops reading ends
 * up stopped too, within its own share, and is reset if it stays so.
 *
 * @param <Q> the request
 * @param <R> the response
 */
abstract class Call<Q, R> extends ServerCall.Listener<byte[]> {
  /** What a client may send ahead on each stream. */
  static final int WINDOW_BYTES = 512 << 10;

  /** What is added to that for a client whose items are large: see {@link #widenFor}. */
  static final int EXTRA_WINDOW_BYTES = 3 * WINDOW_BYTES;

  /** A short message is smaller than this, and a message with its signature is larger. */
  static final int LARGE_ITEM_BYTES = 400;

  /** A client that sends smaller frames is seldom held back by the window. */
  static final int LARGE_FRAME_BYTES = 32 << 10;

  /** An open call's own objects, here and in the transport. */
  private static final int CALL_BYTES = 4096;

  /** How long a client may leave results unread, or a request half sent. */
  static final long STALL_NANOS = TimeUnit.MINUTES.toNanos(1);

  /** How long a unary call may wait for room that other clients hold. */
  static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

  static final Status TOO_MUCH =
      Status.RESOURCE_EXHAUSTED.withDescription("this client is sending too much at once");

  final ServiceContext shared;
  private final ServerCall<byte[], R> call;
  private final Parser<Q> parser;
  private final boolean streaming;
  private final Credentials credentials;
  private final SynchronizationContext actor =
      new SynchronizationContext((thread, e) -> crashed(e));

  @SuppressWarnings("UnnecessaryLambda") // The budget knows a waiter by this object.
  private final Runnable retry = () -> run(this::admit);

  private final long startedAt = System.nanoTime();
  private final Runnable reset = InboundMeter.resetter();
  private final @Nullable ReceiveWindows windows;
  private final int streamId;

  /** The bytes by which this stream's window was widened, which are charged until it ends. */
  private int extraWindow;

  private MemoryBudget.Account account;
  private String client = "";
  private long requestBytes;

  // Both are null until the client is known.
  private ClientMetrics.@Nullable Counts counts;
  private @Nullable Arrivals arrivals;

  /** A frame that waits for room, and whether the window behind it has been paid for. */
  private byte @Nullable [] held;

  private MemoryBudget.Cost heldCost = MemoryBudget.Cost.NONE;
  private boolean paused;

  /** Set once a unary call has waited for room as long as it may. */
  private boolean outOfPatience;

  private MemoryBudget.Cost admitted = MemoryBudget.Cost.NONE;

  /** The part of that whose results are with the transport. */
  private MemoryBudget.Cost sent = MemoryBudget.Cost.NONE;

  private boolean gotRequest;
  private boolean sentHeaders;
  private boolean halfClosed;

  /** Not null once nothing more is accepted: how the call ends when all is answered. */
  private @Nullable Status ending;

  private @Nullable Status closedWith;
  private boolean over;
  private @Nullable Future<?> ageTimer;
  private @Nullable Future<?> retryTimer;

  /** When it was first seen waiting for the client, if the client has not moved since. */
  private @Nullable Long stalledAt;

  /**
   * Set once request bytes have found no room and the call's status may be stuck behind results.
   */
  private volatile boolean overdrawn;

  Call(ServiceContext shared, ServerCall<byte[], R> call, Metadata headers, Parser<Q> parser) {
    this.shared = shared;
    this.call = call;
    this.parser = parser;
    streaming = call.getMethodDescriptor().getType() != MethodType.UNARY;
    credentials = Credentials.of(headers, call.getAttributes());
    account = Connection.of(call).account;
    windows = ReceiveWindows.of(call.getAttributes());
    streamId = windows != null && streaming ? windows.startingStream() : 0;
  }

  /** Returns what a request's items will hold. */
  abstract MemoryBudget.Cost cost(Q request);

  /** Starts on a request that has been admitted at this cost. */
  abstract void accept(Q request, Caller caller, MemoryBudget.Cost cost);

  /** Refuses a client that may not use this method. Asked at the start, and for each frame. */
  void authorize(Caller caller) throws StatusException {}

  /** Drops the queued work that the client's present rights do not allow. */
  void dropForbidden(Caller caller) {}

  final void requireMaySign(Caller caller) throws StatusException {
    shared.requireMaySign(caller, credentials);
  }

  /** Sends what is ready, for as long as {@link #canSend}. */
  abstract void sendReady();

  /** Returns whether every request accepted has been answered. */
  abstract boolean isAnswered();

  /** Nothing that has been accepted should wait for a later request. */
  void forceDeferred() {}

  /** The call is over: lets go of all queued work. */
  abstract void abandon();

  /** Returns this call, reading if the client may call. */
  final Call<Q, R> start() {
    InboundMeter.listen(this::onBytes);
    run(
        () -> {
          if (!shared.calls.opened(this)) {
            close(OpenCalls.STOPPING);
            return;
          }
          try {
            Caller caller = shared.authenticate(credentials);
            authorize(caller);
            client = caller.name;
            account = shared.accountOf(caller, account);
            shared.keep(Connection.of(call), caller, credentials);
            countAs(caller);
          } catch (StatusException e) {
            close(e.getStatus());
            return;
          }
          arrivals = Connection.of(call).arrivalsOf(account);
          if (!streaming && !arrivals.expect(this, shared.time.nanoTime())) {
            refuseUnread();
          } else if (reserve(CALL_BYTES)) {
            if (streaming) {
              ageTimer = shared.whenOld(Connection.of(call), () -> drain(OpenCalls.TOO_OLD));
            }
            // One more for a unary call, or a client that sent two would never be heard to end.
            call.request(streaming ? 1 : 2);
          }
        });
    return this;
  }

  private void countAs(Caller caller) {
    counts = shared.metrics.clients.of(caller.name);
    if (!credentials.chain().isEmpty()) {
      counts.certificateExpiry =
          (double) credentials.chain().get(0).getNotAfter().toInstant().getEpochSecond();
    }
  }

  /** Counts and logs an item that is answered with PERMISSION_DENIED. */
  final void noteDenied(@Nullable NamedKey key, String why) {
    shared.refusals.itemDenied(Connection.of(call), client, key, why);
  }

  final void run(Runnable event) {
    actor.execute(event);
  }

  final MemoryBudget.Account account() {
    return account;
  }

  /** A closed call goes on receiving until the client has read its way to the status. */
  private void onBytes(long bytes) {
    if (overdrawn) {
      throw TOO_MUCH.asRuntimeException(); // The transport resets the stream.
    }
    run(
        () -> {
          if (stalledAt != null && !hasUnreadResults()) {
            stalledAt = null;
          }
          reserve(bytes);
        });
  }

  private boolean hasUnreadResults() {
    return closedWith != null || (streaming && !call.isReady());
  }

  /** Takes back what a client holds by doing nothing. Pings do not: its transport answers them. */
  final void resetIfStalled(long now) {
    run(
        () -> {
          boolean awaited = !streaming && !gotRequest;
          boolean halfSent = held == null && (awaited || requestBytes > CALL_BYTES);
          if (over || !(halfSent || hasUnreadResults())) {
            stalledAt = null;
          } else if (stalledAt == null) {
            stalledAt = now;
          } else if (now - stalledAt >= STALL_NANOS) {
            reset.run();
          }
        });
  }

  private boolean reserve(long bytes) {
    if (over) {
      return false;
    }
    if (!shared.budget.receive(account, bytes)) {
      refuseUnread();
      overdrawn = sentHeaders;
      return false;
    }
    requestBytes += bytes;
    if (arrivals != null) {
      arrivals.received(bytes);
    }
    return true;
  }

  /** A status alone would not stop a client that has already queued its request from sending it. */
  private void refuseUnread() {
    close(TOO_MUCH);
    if (!streaming && !sentHeaders) {
      reset.run();
    }
  }

  private void stopExpecting() {
    if (arrivals != null && !streaming) {
      arrivals.forget(this);
    }
  }

  @Override
  public final void onMessage(byte[] frame) {
    run(
        () -> {
          if (gotRequest && !streaming) {
            close(Status.INVALID_ARGUMENT.withDescription("this method takes one request"));
          } else if (ending != null) {
            readNext();
          } else if (closedWith == null) {
            gotRequest = true;
            stopExpecting();
            held = frame;
            heldCost = MemoryBudget.Cost.NONE;
            admit();
          }
        });
  }

  private Caller identify() throws StatusException {
    Caller caller = shared.authenticate(credentials);
    if (!caller.name.equals(client)) {
      throw Status.UNAUTHENTICATED
          .withDescription("the credentials now name another client")
          .asException();
    }
    authorize(caller);
    return caller;
  }

  /** Holds the call and its queued work to the clients' present rights, and then runs a task. */
  final void recheck(Runnable then) {
    run(
        () -> {
          try {
            if (closedWith == null) {
              dropForbidden(identify());
            }
          } catch (StatusException e) {
            close(e.getStatus());
          } finally {
            then.run();
          }
        });
  }

  private void admitOrRefuse() {
    outOfPatience = true;
    admit();
  }

  private void admit() {
    byte[] frame = held;
    if (frame == null) {
      return;
    }
    try {
      Caller caller = identify();
      // A frame waits as bytes, which are smaller than its objects and are what it is charged for.
      Q request = heldCost.bytes() == 0 ? parse(frame) : null;
      MemoryBudget.Cost cost = request == null ? heldCost : cost(request);
      if (!shared.budget.couldEverAdmit(caller.quota, cost)) {
        throw Status.RESOURCE_EXHAUSTED
            .withDescription("the request is larger than this client's whole quota; split it")
            .asException();
      }
      long shortages = account.shortages.get();
      long wait =
          shared.budget.admit(account, caller.quota, cost, streaming, outOfPatience ? null : retry);
      if (wait > 0) {
        heldCost = cost;
        await(wait);
        return;
      }
      admitted = admitted.plus(cost);
      if (counts != null) {
        counts.items.add(cost.items());
        counts.outstanding.add(cost.items());
      }
      readNext();
      widenFor(frame.length, cost.items());
      accept(request != null ? request : parse(frame), caller, cost);
      if (account.shortages.get() != shortages) {
        forceDeferred(); // A sibling ran out of room, and forced, before this frame was there to
        // force.
      }
      if (halfClosed) {
        end(Status.OK);
      }
      flush();
    } catch (StatusException e) {
      end(e.getStatus());
    }
  }

  /**
   * Widens the windows for a frame of large items. When the CPU is short, each client is served one
   * window in each round trip. With equal windows, clients with small items would be served in
   * full, and those with large items, which include all who verify, would bear the whole shortage.
   */
  private void widenFor(int frameBytes, long items) {
    if (windows == null || frameBytes < Math.max(LARGE_FRAME_BYTES, items * LARGE_ITEM_BYTES)) {
      return;
    }
    // A connection's window holds no memory: only a stream's bytes can wait unread.
    if (!Connection.of(call).widened.getAndSet(true)) {
      windows.widen(ReceiveWindows.CONNECTION, EXTRA_WINDOW_BYTES);
    }
    if (streaming && extraWindow == 0 && shared.budget.receiveWindow(account, EXTRA_WINDOW_BYTES)) {
      extraWindow = EXTRA_WINDOW_BYTES;
      windows.widen(streamId, EXTRA_WINDOW_BYTES);
    }
  }

  /** Lets go of the frame in hand. The next cannot be seen until this event is over. */
  private void readNext() {
    held = null;
    paused = false;
    if (closedWith == null) {
      shared.budget.received(account, requestBytes - CALL_BYTES);
      requestBytes = CALL_BYTES;
      if (streaming) {
        call.request(1);
      }
    }
  }

  private Q parse(byte[] frame) throws StatusException {
    try {
      return RequestParser.parse(parser, frame, shared.limits.itemsPerCall());
    } catch (StatusException e) {
      shared.refusals.requestUnreadable(Connection.of(call), client, e.getStatus());
      throw e;
    }
  }

  private void await(long nanos) throws StatusException {
    boolean noRoom = nanos >= MemoryBudget.AWAIT_ROOM;
    if (noRoom) {
      // The force that would free the room may be behind this very frame.
      account.deferring.forEach(Runnable::run);
    }
    if (!streaming && nanos == MemoryBudget.AWAIT_ROOM) {
      if (retryTimer == null) {
        retryTimer = shared.later(() -> run(this::admitOrRefuse), PATIENCE_NANOS);
      }
      return;
    }
    if (!streaming) {
      throw Status.RESOURCE_EXHAUSTED
          .withDescription(
              noRoom ? "too many items are outstanding" : "this client is over its rate quota")
          .asException();
    }
    if (!paused) {
      if (!shared.budget.receive(account, WINDOW_BYTES)) {
        throw TOO_MUCH.asException();
      }
      paused = true;
      requestBytes += WINDOW_BYTES;
    }
    if (!noRoom) {
      cancel(retryTimer);
      retryTimer = shared.later(retry, nanos);
    }
  }

  @Override
  public final void onHalfClose() {
    run(
        () -> {
          halfClosed = true;
          if (held == null) {
            end(
                streaming || gotRequest
                    ? Status.OK
                    : Status.INVALID_ARGUMENT.withDescription("there was no request"));
          }
        });
  }

  /** Ends a stream once what it has accepted is answered. A unary call ends by itself. */
  final void drain(Status status) {
    if (streaming) {
      run(() -> end(status));
    }
  }

  private void end(Status status) {
    if (ending == null && closedWith == null) {
      ending = status;
      if (held != null) {
        readNext(); // Frames are now dropped as they come, so that none fills the window.
      }
      forceDeferred();
      flush();
    }
  }

  @Override
  public final void onReady() {
    run(
        () -> {
          stalledAt = null;
          flush();
        });
  }

  /** Sends what is ready, gives back room, and closes the call if it is done. */
  final void flush() {
    if (closedWith != null) {
      return;
    }
    sendReady();
    if (closedWith == null && streaming && call.isReady()) {
      release(sent);
    }
    if (ending != null && isAnswered()) {
      close(ending);
    }
  }

  final boolean isStream() {
    return streaming;
  }

  final boolean canSend() {
    return closedWith == null && (!streaming || call.isReady());
  }

  final void send(R response, MemoryBudget.Cost cost) {
    if (!sentHeaders) {
      sentHeaders = true;
      call.sendHeaders(new Metadata());
    }
    call.sendMessage(response);
    sent = sent.plus(cost);
  }

  private void release(MemoryBudget.Cost cost) {
    if (cost.bytes() > 0) {
      admitted = admitted.minus(cost);
      sent = MemoryBudget.Cost.NONE;
      if (counts != null) {
        counts.outstanding.add(-cost.items());
      }
      shared.budget.release(account, cost);
    }
  }

  final void close(Status status) {
    if (closedWith == null) {
      closedWith = status;
      held = null;
      abandon();
      shared.refusals.callClosed(Connection.of(call), client, status);
      call.close(status, new Metadata());
    }
  }

  @Override
  public final void onComplete() {
    run(() -> finish(Objects.requireNonNullElse(closedWith, Status.OK)));
  }

  @Override
  public final void onCancel() {
    run(() -> finish(Objects.requireNonNullElse(closedWith, Status.CANCELLED)));
  }

  private void finish(Status status) {
    if (over) {
      return;
    }
    over = true;
    closedWith = status;
    held = null;
    abandon();
    stopExpecting();
    cancel(ageTimer);
    cancel(retryTimer);
    shared.budget.stopWaiting(account, retry);
    shared.budget.received(account, requestBytes);
    shared.budget.releaseWindow(account, extraWindow);
    release(admitted);
    shared.calls.closed(this);
    if (counts != null) {
      counts.calls.increment();
      if (status.getCode() == Status.Code.RESOURCE_EXHAUSTED) {
        counts.overloaded.increment();
      }
    }
    shared.metrics.callEnded(call.getMethodDescriptor(), status, System.nanoTime() - startedAt);
  }

  private static void cancel(@Nullable Future<?> timer) {
    if (timer != null) {
      timer.cancel(false);
    }
  }

  private void crashed(Throwable e) {
    Service.LOG.log(Level.ERROR, "a call failed", e);
    run(() -> close(Status.INTERNAL.withDescription("the server failed; see its log")));
  }
}
