package org.splicesig.cosign.sim;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.splicesig.cosign.round.RoundLoop;

/** A member's simulated machine: one processor, a full-duplex link, and usage counters. */
final class SimulatedMachine implements RoundLoop {
  private record Check(BooleanSupplier check, Consumer<Boolean> verdict) {}

  private final VirtualEventQueue events;
  private final long checkNanos;
  private final double nanosPerByte;

  private final Queue<Check> waiting = new ArrayDeque<>();
  private boolean checking;

  private long processorFree;
  private long uplinkFree;
  private long downlinkFree;

  private long busyNanos;
  private long checks;
  private long bytesSent;
  private long bytesReceived;
  private long messagesSent;

  SimulatedMachine(VirtualEventQueue events, long checkNanos, long bitsPerSecond) {
    this.events = events;
    this.checkNanos = checkNanos;
    nanosPerByte = 8e9 / (double) bitsPerSecond;
  }

  @Override
  public long nanoTime() {
    return events.now();
  }

  @Override
  public void after(long nanos, Runnable task) {
    events.at(events.now() + nanos, task);
  }

  @Override
  public void check(BooleanSupplier check, Consumer<Boolean> verdict) {
    waiting.add(new Check(check, verdict));
    if (!checking) {
      checking = true;
      events.at(processorFree, this::checkNext);
    }
  }

  private void checkNext() {
    Check next = waiting.remove();
    boolean valid = next.check.getAsBoolean();
    events.at(
        chargeChecks(1),
        () -> {
          next.verdict.accept(valid);
          checking = !waiting.isEmpty();
          if (checking) {
            events.at(processorFree, this::checkNext);
          }
        });
  }

  /** Queues {@code nanos} of work on the processor, and returns the time when it ends. */
  long charge(long nanos) {
    busyNanos += nanos;
    processorFree = free() + nanos;
    return processorFree;
  }

  long chargeChecks(int count) {
    checks += count;
    return charge(count * checkNanos);
  }

  /** Returns when the work charged so far is done. */
  long free() {
    return Math.max(processorFree, events.now());
  }

  long linkNanos(int bytes) {
    return (long) (bytes * nanosPerByte);
  }

  /** Counts messages of one size, without taking up the link. */
  void meter(long sent, long received, int bytes) {
    messagesSent += sent;
    bytesSent += sent * bytes;
    bytesReceived += received * bytes;
  }

  /** Returns when a message's last byte has left. A check under way does not hold it back. */
  long transmit(int bytes) {
    meter(1, 0, bytes);
    uplinkFree = Math.max(uplinkFree, events.now()) + linkNanos(bytes);
    return uplinkFree;
  }

  /** Delivers an arriving message now, or later if earlier messages still occupy the link. */
  void receive(int bytes, Runnable delivery) {
    meter(0, 1, bytes);
    downlinkFree = Math.max(events.now(), downlinkFree + linkNanos(bytes));
    if (downlinkFree == events.now()) {
      delivery.run();
    } else {
      events.at(downlinkFree, delivery);
    }
  }

  /** Runs a task when the work charged so far is done. */
  void whenFree(Runnable task) {
    events.at(processorFree, task);
  }

  MemberUsage usage() {
    return new MemberUsage(
        Duration.ofNanos(busyNanos), checks, bytesSent, bytesReceived, messagesSent);
  }
}
