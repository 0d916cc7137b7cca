package org.splicesig.grpc.server;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.grpc.Status;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** The calls under way, so that stopping can end the streams and wait for the rest. Thread-safe. */
final class OpenCalls {
  static final Status STOPPING = Status.UNAVAILABLE.withDescription("the server is stopping");
  static final Status TOO_OLD =
      Status.UNAVAILABLE.withDescription("the connection has reached its longest age");

  @GuardedBy("this")
  private final Set<Call<?, ?>> calls = new HashSet<>();

  @GuardedBy("this")
  private boolean draining;

  /** Returns false if the service takes no more calls. */
  synchronized boolean opened(Call<?, ?> call) {
    return !draining && calls.add(call);
  }

  synchronized void closed(Call<?, ?> call) {
    if (calls.remove(call) && draining && calls.isEmpty()) {
      notifyAll();
    }
  }

  synchronized List<Call<?, ?>> all() {
    return List.copyOf(calls);
  }

  synchronized int size() {
    return calls.size();
  }

  /** Applies the clients' present rights to every open call, and waits until that is done. */
  void recheck() {
    List<Call<?, ?>> open = all();
    Semaphore rechecked = new Semaphore(0);
    open.forEach(call -> call.recheck(rechecked::release));
    rechecked.acquireUninterruptibly(open.size()); // A call never blocks.
  }

  /** Refuses new calls, ends streams, and waits until all are over or the deadline passes. */
  void drain(long deadline) throws InterruptedException {
    List<Call<?, ?>> open;
    synchronized (this) {
      draining = true;
      open = List.copyOf(calls);
    }
    open.forEach(call -> call.drain(STOPPING));
    synchronized (this) {
      for (long left; !calls.isEmpty() && (left = deadline - System.nanoTime()) > 0; ) {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
    }
  }
}
