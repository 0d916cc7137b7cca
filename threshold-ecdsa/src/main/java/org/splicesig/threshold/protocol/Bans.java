package org.splicesig.threshold.protocol;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The peers that a party will never sign with again. Every secret check, meaning one whose result
 * depends on this party's secrets, must run through this class.
 *
 * <p>Such a check lets a peer test a guess at one secret bit, and enough right guesses reveal the
 * key. So a peer's first failure must be its last check, even across parallel runs. A crash could
 * lose the ban, so the peer is durably marked as being checked beforehand. Thread-safe.
 */
public final class Bans {
  /**
   * What must outlast a crash.
   *
   * @param checking the peers that may have failed a check whose ban is not stored yet
   */
  public record State(Set<Integer> banned, Set<Integer> checking) {}

  /** Keeps the state through a restart. */
  public interface Store {
    /**
     * Returns only once every party in either set is durably stored. A removal need not be durable.
     * Calls do not overlap. This method must not call or wait for a {@link ProtocolRun}, which
     * could deadlock.
     */
    void save(State state) throws IOException;
  }

  /** Keeps some peers marked as being checked until it is closed. For one thread. */
  final class Checks implements AutoCloseable {
    private final List<Integer> peers;

    private Checks(List<Integer> peers) {
      this.peers = peers;
    }

    /** Runs a check whose result depends on a secret, and bans the peer unless it passes. */
    void guard(int peer, Check check, BooleanSupplier passes) throws ProtocolAbortException {
      if (!peers.contains(peer)) {
        throw new AssertionError("party " + peer + " is not stored as being checked");
      }
      synchronized (peerLocks[peer]) {
        requireNone(Set.of(peer));
        try {
          passOrBan(peer, check, passes);
        } catch (Error e) {
          // An Error, such as running out of memory, may have lost a ban, as a crash would.
          checkCrashed = true;
          failure = e;
          throw e;
        }
      }
    }

    private void passOrBan(int peer, Check check, BooleanSupplier passes)
        throws ProtocolAbortException {
      RuntimeException thrown = null;
      try {
        if (passes.getAsBoolean()) {
          return;
        }
      } catch (RuntimeException e) {
        // Treat this as a failure: a message that threw for only some secrets would otherwise test
        // a guess with no risk of a ban. No honest message throws.
        thrown = e;
      }
      ban(peer);
      throw new ProtocolAbortException(check, peer, thrown);
    }

    @Override
    public void close() {
      end(peers);
    }
  }

  private final Store store;
  private final Object[] peerLocks =
      Stream.generate(Object::new).limit(Parameters.MAX_PARTIES + 1).toArray();

  @GuardedBy("this")
  private final Set<Integer> banned;

  @GuardedBy("this")
  private State stored;

  /** Lists a peer once for each open {@link Checks} that includes it. */
  @GuardedBy("this")
  private final List<Integer> checking = new ArrayList<>();

  /** Once set, nothing more is stored, so a peer whose ban was lost stays marked as checked. */
  private volatile @Nullable Throwable failure;

  private volatile boolean checkCrashed;

  /** Starts from bans that the store already has. */
  public Bans(Collection<Integer> banned, Store store) {
    this.banned = new TreeSet<>(banned);
    this.store = store;
    stored = new State(Set.copyOf(banned), Set.of());
  }

  /** Returns the banned peers, after waiting for any ban that is being stored. */
  public synchronized SortedSet<Integer> banned() {
    return new TreeSet<>(banned);
  }

  /** Returns false once the store has failed or a check has thrown an Error. Signing then stops. */
  public boolean isHealthy() {
    return failure == null;
  }

  /** Returns whether signing stopped because a check threw an Error. */
  public boolean hasCrashedCheck() {
    return checkCrashed;
  }

  /** Aborts if a peer is banned. It waits for the store, so no peer hears of a ban too early. */
  synchronized void requireNone(Collection<Integer> peers) throws ProtocolAbortException {
    requireHealthy(ProtocolAbortException.NOBODY);
    for (int peer : peers) {
      Check.BANNED.require(!banned.contains(peer), peer);
    }
  }

  /** Marks these peers as being checked, in one write. Close the result before awaiting a peer. */
  synchronized Checks begin(List<Integer> peers) throws ProtocolAbortException {
    requireNone(peers);
    change(checking, marks -> marks.addAll(peers));
    requireHealthy(ProtocolAbortException.NOBODY);
    return new Checks(peers);
  }

  private synchronized void end(List<Integer> peers) {
    change(checking, marks -> peers.forEach(marks::remove));
  }

  private synchronized void ban(int peer) throws ProtocolAbortException {
    change(banned, all -> all.add(peer));
    requireHealthy(peer);
  }

  /** Edits {@link #banned} or {@link #checking}, and stores the result. */
  @GuardedBy("this")
  private void change(Collection<Integer> peers, Consumer<Collection<Integer>> edit) {
    try {
      edit.accept(peers);
      State state = new State(Set.copyOf(banned), Set.copyOf(checking));
      if (isHealthy() && !state.equals(stored)) {
        store.save(state);
        stored = state;
      }
    } catch (IOException | RuntimeException | Error e) {
      failure = e;
    }
  }

  private void requireHealthy(int cheat) throws ProtocolAbortException {
    if (!isHealthy()) {
      boolean banLost = cheat != ProtocolAbortException.NOBODY;
      throw new ProtocolAbortException(
          checkCrashed && !banLost ? Check.CHECK_CRASHED : Check.BANS_UNSAVED, cheat, failure);
    }
  }
}
