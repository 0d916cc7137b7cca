package org.splicesig.benchmarks.soak;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.ScheduledFuture;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.splicesig.benchmarks.soak.AnswerChecker.Request;

/**
 * Offers load. One event loop owns the connections, the checker and the pool, so nothing is locked.
 * Other threads may call any method but {@link #sendWhatFits}.
 *
 * <p>Frames fall due on a schedule that no answer affects. One that flow control will not take
 * waits, as its due time alone, and is counted as held back if it waits too long.
 */
final class Generator implements AutoCloseable {
  /** Enough to keep the server busy, and few enough to fit in its memory. */
  private static final int SATURATING_FRAMES = 96;

  private static final long TICK_MILLIS = 2;
  private static final long LONGEST_HOLD = TimeUnit.SECONDS.toNanos(10);
  private static final long LONGEST_DRAIN = TimeUnit.SECONDS.toNanos(30);

  /** A client's present connection, and when each frame that it has yet to send was due. */
  private final class Seat {
    final SoakClient client;
    final Queue<Long> due = new ArrayDeque<>();
    SoakConnection link;

    Seat(SoakClient client) {
      this.client = client;
      link = connect(client);
    }

    void send(EncodedRequest frame, long dueAt) {
      link.send(ledger.open(client, isUnary(), frame, dueAt));
    }

    boolean isUnary() {
      return allUnary || client.unary;
    }
  }

  final AnswerChecker ledger = new AnswerChecker(System::nanoTime);
  final RequestPool stock;

  private final EventLoopGroup loop =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("soak", true), NioIoHandler.newFactory());
  private final InetSocketAddress server;
  private final Map<SoakClient, Seat> seats = new EnumMap<>(SoakClient.class);
  private final ScheduledFuture<?> ticks;
  private boolean saturating;
  private boolean allUnary;
  private double framesPerNano;
  private long startedAt;
  private long frames;

  Generator(SoakServerFiles site, InetSocketAddress server) {
    this.server = server;
    stock = new RequestPool(site);
    for (SoakClient client : SoakClient.values()) {
      seats.put(client, new Seat(client));
    }
    ticks = loop.scheduleWithFixedDelay(this::tick, 0, TICK_MILLIS, TimeUnit.MILLISECONDS);
  }

  private SoakConnection connect(SoakClient client) {
    return new SoakConnection(client, this, loop, server);
  }

  private Seat seat(SoakClient client) {
    return Objects.requireNonNull(seats.get(client));
  }

  /** Runs a task on the loop, and returns its result. */
  <T> T ask(Supplier<T> task) {
    if (ticks.isDone()) {
      throw new IllegalStateException("the generator has failed", ticks.cause());
    }
    return CompletableFuture.supplyAsync(task, loop).orTimeout(1, TimeUnit.MINUTES).join();
  }

  void tell(Runnable task) {
    Boolean unused =
        ask(
            () -> {
              task.run();
              return true;
            });
  }

  /** Sends the mix as fast as it is answered, perhaps with every frame as a unary call. */
  void saturate(boolean unary) {
    tell(
        () -> {
          saturating = true;
          allUnary = unary;
        });
  }

  /** Offers the mix at a steady rate, perhaps with every frame as a unary call. */
  void offer(double itemsPerSecond, boolean unary) {
    tell(
        () -> {
          framesPerNano = itemsPerSecond / EncodedRequest.ITEMS / 1e9;
          allUnary = unary;
          startedAt = System.nanoTime();
          frames = 0;
        });
  }

  /** Sends one frame to verify, and waits if many are unanswered. */
  void verify(EncodedRequest frame) throws InterruptedException {
    awaitOpenRequests(SATURATING_FRAMES / 4);
    tell(
        () -> {
          ledger.tally().add(SoakCounter.OFFERED, frame.size());
          seat(SoakClient.VERIFY_UNARY).send(frame, System.nanoTime());
        });
  }

  private void tick() {
    long now = System.nanoTime();
    while (frames < (now - startedAt) * framesPerNano) {
      long dueAt = startedAt + (long) (frames / framesPerNano);
      ledger.tally().lateness.recordValue(Math.max(0, now - dueAt));
      fallDue(Math.min(now, dueAt));
    }
    for (Seat seat : seats.values()) {
      while (!seat.due.isEmpty() && now - seat.due.element() > LONGEST_HOLD) {
        holdBack(seat);
      }
    }
    sendWhatFits();
  }

  private void fallDue(long at) {
    seat(SoakClient.ofFrame(frames++)).due.add(at);
    ledger.tally().add(SoakCounter.OFFERED, EncodedRequest.ITEMS);
  }

  private void holdBack(Seat seat) {
    seat.due.remove();
    ledger.tally().add(SoakCounter.HELD_BACK, EncodedRequest.ITEMS);
  }

  void sendWhatFits() {
    if (saturating) {
      int waiting = seats.values().stream().mapToInt(seat -> seat.due.size()).sum();
      for (int i = waiting + ledger.openRequests(); i < SATURATING_FRAMES; i++) {
        fallDue(System.nanoTime());
      }
    }
    for (Seat seat : seats.values()) {
      while (!seat.due.isEmpty() && seat.link.isReady(seat.isUnary())) {
        seat.send(stock.next(seat.client.key), seat.due.remove());
      }
    }
  }

  /** Moves a client to a new connection, and leaves the old one to finish. */
  void reconnect(SoakClient client) {
    tell(() -> replaceLink(seat(client)).leave());
  }

  /** Resets a client's connection, and sends all that was unanswered again on a new one. */
  void cut(SoakClient client) {
    tell(
        () -> {
          Seat seat = seat(client);
          for (Request request : replaceLink(seat).cut()) {
            ledger.tally().add(SoakCounter.RESENT, request.waiting().cardinality());
            seat.link.send(request);
          }
        });
  }

  private SoakConnection replaceLink(Seat seat) {
    SoakConnection old = seat.link;
    seat.link = connect(seat.client);
    return old;
  }

  /** Offers no more, waits for the answers that are owed, and returns all since the last stop. */
  PhaseCounters stop() throws InterruptedException {
    tell(
        () -> {
          saturating = false;
          framesPerNano = 0;
          for (Seat seat : seats.values()) {
            while (!seat.due.isEmpty()) {
              holdBack(seat);
            }
            seat.link.force();
          }
        });
    awaitOpenRequests(0);
    return ask(
        () -> {
          allUnary = false;
          return ledger.settle();
        });
  }

  private void awaitOpenRequests(int most) throws InterruptedException {
    long deadline = System.nanoTime() + LONGEST_DRAIN;
    while (ask(ledger::openRequests) > most && System.nanoTime() - deadline < 0) {
      Thread.sleep(10);
    }
  }

  /** Ends every client's calls and connection. Nothing may be offered afterwards. */
  void leave() {
    tell(() -> seats.values().forEach(seat -> seat.link.leave()));
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Its thread is a daemon.
  public void close() {
    loop.shutdownGracefully(0, 1, TimeUnit.SECONDS);
  }
}
