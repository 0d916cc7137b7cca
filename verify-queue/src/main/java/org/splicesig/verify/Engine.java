package org.splicesig.verify;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.splicesig.Message;
import org.splicesig.RejectedException;
import org.splicesig.UndecidedException;
import org.splicesig.UndecidedException.Reason;
import org.splicesig.VerificationException;
import org.splicesig.Verified;
import org.splicesig.internal.HashChecker.Claim;
import org.splicesig.internal.KeyTable;
import org.splicesig.internal.Limit;
import org.splicesig.internal.Runner;
import org.splicesig.keys.KeyId;
import org.splicesig.keys.KeyResolver;
import org.splicesig.keys.TrustStore;
import org.splicesig.keys.TrustedKey;

/**
 * The verifying queue's state machine: admits messages and runs their seal checks. The terms used
 * in this package are defined in docs/architecture.md.
 *
 * <p>One lock guards all state. Every verdict is decided under that lock, just after the key's
 * terms are read, so revocation is immediate. {@link Shortcuts} only repeats such a verdict. Slow
 * work runs outside the lock: hashing on the submitting thread, public-key checks on the workers,
 * key look-ups on spare threads, and callbacks on the executor.
 *
 * <p>The submitting thread adds its message to the graph itself, so an arrival never queues behind
 * checks, and each check can serve every message that arrived during the previous one.
 */
final class Engine implements Runner.Machine {
  static final String[] NO_TAGS = {};
  private static final int MAX_SLOTS = 256;

  final Runner runner;
  private final Lock lock;
  private final Clock clock;
  private final boolean eager;
  private final boolean allStrict;
  private final Limit capacity;
  private final Limit capacityAndIntake;
  private final Checkers checkers;
  private final Shortcuts shortcuts;

  private final Ledger ledger = new Ledger();
  private final Tags tags = new Tags(this::forceIsOver);
  private final List<CompletableFuture<Void>> forcesOver = new ArrayList<>();
  private final Search search = new Search();
  private final Memory memory;
  private final Schedule schedule;
  private final Parking parking;
  private final KeySource keys;
  private final @Nullable TrustStore store;
  private final Lanes lanes;
  private final Predicate<String> hasQuota;
  private boolean abandoned;

  Engine(KeyResolver resolver, Settings settings) {
    runner = new Runner("splicesig-verify", settings.runner, this);
    lock = runner.lock();
    clock = new Clock(settings.runner.time);
    eager = settings.policy != Policy.DEFERRED;
    allStrict = settings.policy == Policy.STRICT;
    capacity = settings.capacity;
    capacityAndIntake = capacity.plus(settings.intake);
    // A small rememberedEntries setting shrinks these two caches as well.
    int slots =
        Integer.highestOneBit(Math.max(1, Math.min(MAX_SLOTS, settings.rememberedEntries / 32)));
    checkers = new Checkers(slots);
    shortcuts = new Shortcuts(slots);
    memory = new Memory(settings.rememberedEntries);
    schedule = new Schedule(settings.maxDelayNanos);
    parking = new Parking(settings.lookupQuota, capacityAndIntake, runner::roomFreed);
    hasQuota = parking::hasRoom;
    store = resolver instanceof TrustStore given ? given : null;
    keys =
        store != null
            ? StoredKeys.of(store)
            : resolver instanceof KeyTable table
                ? new StoredKeys(table::find)
                : new KeyCache(resolver, settings, runner, clock, this::answered);
    Lane.Shared shared = new Lane.Shared(ledger, memory, tags, search, schedule);
    lanes = new Lanes(shared, keys, schedule, parking);
  }

  CompletableFuture<Verified> submit(
      String signer,
      Message message,
      byte[] signature,
      String[] tagNames,
      boolean force,
      Submitter by) {
    Objects.requireNonNull(message, "message");
    Claim claim;
    try {
      claim = checkers.check(message, signature);
    } catch (RejectedException e) {
      lock.lock();
      try {
        return failed(e);
      } finally {
        lock.unlock();
      }
    }
    CompletableFuture<Verified> known = shortcut(signer, claim, by);
    if (known != null) {
      return known;
    }
    lock.lock();
    try {
      while (true) {
        CompletableFuture<Verified> future =
            admit(signer, claim, tagNames, force, by, hasRoom(), hasQuota);
        publish();
        if (future != null) {
          return future;
        }
        if (!runner.awaitRoom()) {
          return failed(full());
        }
      }
    } finally {
      lock.unlock();
    }
  }

  private @Nullable CompletableFuture<Verified> shortcut(String signer, Claim claim, Submitter by) {
    Verified known = shortcuts.find(signer, claim);
    if (known == null || (by.strict() && !known.sealChecked()) || runner.isClosing()) {
      return null;
    }
    ledger.countShortcut();
    return CompletableFuture.completedFuture(known);
  }

  List<CompletableFuture<Verified>> submitAll(List<SignedMessage> backlog, Submitter by) {
    Claim[] claims = new Claim[backlog.size()];
    RejectedException[] rejections = new RejectedException[claims.length];
    for (int i = 0; i < claims.length; i++) {
      try {
        claims[i] = checkers.check(backlog.get(i).message(), backlog.get(i).signature);
      } catch (RejectedException e) {
        rejections[i] = e;
      }
    }
    List<CompletableFuture<Verified>> futures = new ArrayList<>(claims.length);
    Map<String, Boolean> hadQuota = new HashMap<>();
    lock.lock();
    try {
      while (!runner.isClosing() && !hasRoom() && runner.awaitRoom()) {}
      boolean room = hasRoom();
      backlog.forEach(item -> hadQuota.computeIfAbsent(item.signer(), parking::hasRoom));
      Predicate<String> quota = signer -> hadQuota.getOrDefault(signer, false);
      for (int i = 0; i < claims.length; i++) {
        String signer = backlog.get(i).signer();
        CompletableFuture<Verified> future =
            rejections[i] != null ? failed(rejections[i]) : shortcut(signer, claims[i], by);
        if (future == null) {
          future = admit(signer, claims[i], NO_TAGS, true, by, room, quota);
        }
        futures.add(future != null ? future : failed(full()));
      }
      publish();
    } finally {
      lock.unlock();
    }
    return Collections.unmodifiableList(futures);
  }

  /** Returns a message's future, or null if it would have to wait and there is no room. */
  private @Nullable CompletableFuture<Verified> admit(
      String signer,
      Claim claim,
      String[] tagNames,
      boolean force,
      Submitter by,
      boolean room,
      Predicate<String> quota) {
    if (runner.isClosing()) {
      return failed(new UndecidedException(Reason.CLOSED, "the verifying queue is closed", null));
    }
    Lane lane = lanes.open(signer, claim.entry().keyId(), allStrict || by.strict());
    try {
      TrustedKey key = lanes.consult(lane);
      if (key != null) {
        Verified verified = lane.recall(claim, key);
        if (verified != null) {
          ledger.count(1, null);
          shortcuts.add(claim, keys.lease(signer, key), verified);
          return CompletableFuture.completedFuture(verified);
        }
        return room ? lane.add(this, claim, tagNames, force, by.peer(), clock) : null;
      }
      if (!quota.test(signer)) {
        throw new UndecidedException(
            Reason.OVERLOADED, "too many messages are waiting for a key look-up", null);
      }
      if (!room) {
        return null; // After the look-up it would count against a queue that is already full.
      }
      Parking.Spot spot = lanes.park(lane);
      long before = ledger.waiting.bytes;
      Request request = lane.add(this, claim, tagNames, force, by.peer(), clock);
      parking.charge(spot, 1, ledger.waiting.bytes - before);
      return request;
    } catch (VerificationException e) {
      return failed(e);
    } finally {
      lanes.update(lane);
    }
  }

  private CompletableFuture<Verified> failed(VerificationException failure) {
    ledger.count(1, failure);
    return CompletableFuture.failedFuture(failure);
  }

  private static UndecidedException full() {
    return new UndecidedException(Reason.OVERLOADED, "the verifying queue is full", null);
  }

  private boolean hasRoom() {
    return !capacityAndIntake.reachedBy(
        ledger.waiting.messages + ledger.decided.messages - parking.messages(),
        ledger.waiting.bytes + ledger.decided.bytes - parking.bytes());
  }

  private boolean isOverCapacity() {
    return capacity.exceededBy(
        ledger.waiting.messages - parking.messages(), ledger.waiting.bytes - parking.bytes());
  }

  void force(Request request) {
    change(
        () -> {
          Ticket ticket = request.ticket;
          if (ticket != null && !ticket.head.settled) {
            force(ticket);
          }
        });
  }

  private void force(Ticket ticket) {
    ticket.backlog.force(ticket);
    lanes.update(ticket.backlog.lane);
  }

  /** Forces the messages under a tag, or all messages if the tag is null. */
  CompletableFuture<Void> forceTag(@Nullable String tag) {
    lock.lock();
    try {
      CompletableFuture<Void> over = tags.force(tag, this::force);
      publish();
      if (over != null) {
        return over.copy(); // Other callers share it, and one of them may cancel.
      }
      over = new CompletableFuture<>();
      return runner.fence(over) ? over : CompletableFuture.completedFuture(null);
    } finally {
      lock.unlock();
    }
  }

  private void forceIsOver(CompletableFuture<Void> over) {
    forcesOver.add(over);
  }

  void withdraw(Request request) {
    change(
        () -> {
          Ticket ticket = request.ticket;
          if (ticket != null && !ticket.head.settled) {
            Lane lane = ticket.backlog.lane;
            long before = ledger.waiting.bytes;
            lane.withdraw(request, ticket);
            if (lane.parked != null) {
              parking.refund(lane.parked, before - ledger.waiting.bytes);
            }
            lanes.update(lane);
            runner.roomFreed();
          }
        });
  }

  void invalidate(String signer) {
    changeKeys(() -> keys.invalidate(signer));
  }

  void revoke(String signer, @Nullable KeyId id) {
    if (store != null && id != null) {
      store.revoke(signer, id);
    } else if (store != null) {
      store.revoke(signer);
    }
    changeKeys(() -> lanes.revoke(signer, id));
  }

  private void answered(String signer, KeySource answer) {
    changeKeys(() -> lanes.answered(signer, answer));
  }

  private void changeKeys(Runnable action) {
    change(
        () -> {
          shortcuts.cancelAll();
          action.run();
        });
  }

  private void change(Runnable action) {
    lock.lock();
    try {
      action.run();
      publish();
    } finally {
      lock.unlock();
    }
  }

  /** Posts the verdicts that a caller's change decided, and wakes a worker if there is work. */
  private void publish() {
    boolean posted = postVerdicts();
    if (schedule.takeGainedWork() || posted || (!eager && isOverCapacity())) {
      runner.wake();
    }
  }

  private boolean postVerdicts() {
    lanes.trimMemory();
    if (!ledger.hasVerdicts() && forcesOver.isEmpty()) {
      return false;
    }
    // Post even an empty delivery (the last message was cancelled): a fence must follow one.
    runner.post(ledger.takeDelivery());
    forcesOver.forEach(runner::fence);
    forcesOver.clear();
    return true;
  }

  @Override
  public boolean step() {
    Runnable call;
    Backlog backlog;
    SealCheck check = null;
    lock.lock();
    try {
      call = keys.takeDueCall();
      backlog = schedule.next(clock.now(), hurries());
      if (backlog != null) {
        Lane lane = backlog.lane;
        lanes.consultOrPark(lane);
        check = lane.startCheck(backlog);
        lanes.update(lane);
        postVerdicts();
      }
      schedule.takeGainedWork();
      if (schedule.nanosUntilDue(clock.now(), hurries()) <= 0) {
        runner.wake(); // Another key can be checked in parallel.
      }
    } finally {
      lock.unlock();
    }
    if (call != null) {
      call.run();
    }
    if (check != null) {
      check.run();
      finish(check);
    }
    return call != null || backlog != null;
  }

  private void finish(SealCheck check) {
    lock.lock();
    try {
      ledger.countCheck();
      check.finished = true;
      if (!abandoned) {
        lanes.consultOrPark(check.backlog.lane);
        lanes.update(check.backlog.lane);
        postVerdicts();
        // A worker looks for more work by itself. A caller of process() may not, so wake close().
        if (schedule.takeGainedWork() && runner.isClosing()) {
          runner.wake();
        }
      }
    } finally {
      lock.unlock();
    }
  }

  private boolean hurries() {
    return eager || runner.isClosing() || isOverCapacity();
  }

  @Override
  public long nanosUntilDue() {
    return Math.min(keys.nanosUntilDue(), schedule.nanosUntilDue(clock.now(), hurries()));
  }

  @Override
  public boolean isEmpty() {
    return ledger.waiting.messages + ledger.decided.messages == 0;
  }

  @Override
  public void abandon(@Nullable Throwable cause) {
    abandoned = true;
    keys.abandon();
    lanes.failAll(
        new UndecidedException(
            Reason.CLOSED, "the verifying queue closed before deciding this", cause));
    postVerdicts();
  }

  VerifyStats stats() {
    lock.lock();
    try {
      return ledger.stats(keys.lookups(), memory.size());
    } finally {
      lock.unlock();
    }
  }

  long searchSteps() {
    return search.steps();
  }
}
