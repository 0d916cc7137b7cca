package org.splicesig.group;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import com.google.protobuf.ByteString;
import java.io.Closeable;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.splicesig.Head;
import org.splicesig.RejectedException;
import org.splicesig.TimeSource;
import org.splicesig.group.HeadRefusedException.Reason;
import org.splicesig.group.HistoryChecks.Known;
import org.splicesig.internal.Require;
import org.splicesig.internal.io.DurableFiles;
import org.splicesig.keys.VerifyingKey;
import org.splicesig.proto.v1.Proposal;

/**
 * Decides whether a member of a group may sign a head, and journals every head that it approves.
 *
 * <p>Thread-safe and blocking. Each epoch has a lock, so proposals that wait behind a long catch-up
 * reuse its work, and other epochs are not delayed. An epoch's state is immutable, and is replaced
 * only under that lock, after the journal has the head. So a proposal that is not approved changes
 * nothing.
 */
public final class HeadApprover implements Closeable {
  /** The most heads in an epoch, which bounds the entries that a lagging member must check. */
  public static final int MAX_EPOCH = 4096;

  /** The most epochs in a journal. Each takes some memory for ever, so more are refused. */
  private static final int MAX_EPOCHS = 1 << 18;

  public static final Duration DEFAULT_TOLERANCE = Duration.ofSeconds(30);

  /** Heads of kind 1 cannot conflict. They are remembered only so a retry adds no second record. */
  private static final int RECENT_PLAIN_HEADS = 1024;

  /** Memory limits: the number of all epochs, and the number and bytes of those with entries. */
  record Limits(int epochs, int cachedEpochs, long cachedBytes) {
    static final Limits DEFAULT = new Limits(MAX_EPOCHS, 256, 64 << 20);
  }

  private final VerifyingKey key;
  private final long toleranceMillis;
  private final TimeSource time;
  private final int maxEpochs;
  private final HistoryChecks checks;
  private final EpochLocks epochLocks = new EpochLocks();
  private final EpochCache<EpochEntries> entryCache;
  private final AtomicLong approved = new AtomicLong();
  private final Map<Reason, Long> refused = new ConcurrentHashMap<>();

  /** Held around {@link #commit}, which calls {@link #remember} to update the collections below. */
  private final Object recording = new Object();

  private final Map<UUID, SignedHeads> epochs = new ConcurrentHashMap<>();
  private final Set<ByteString> plainHeads = new LinkedHashSet<>();
  private final Journal journal;

  HeadApprover(Path file, VerifyingKey key, Duration tolerance, TimeSource time, Limits limits)
      throws IOException {
    this.key = key;
    this.toleranceMillis = Require.nanos("the tolerance", tolerance) / 1_000_000;
    this.time = time;
    maxEpochs = limits.epochs;
    checks = new HistoryChecks(key);
    entryCache = new EpochCache<>(limits.cachedEpochs, limits.cachedBytes, EpochEntries::bytes);
    journal = Journal.open(file, key.id(), this::remember);
  }

  /** Creates an empty journal. Fails if the file exists. */
  public static void create(Path journal, VerifyingKey groupKey) throws IOException {
    DurableFiles.create(journal, JournalFormat.header(groupKey.id()));
  }

  /** Checks only the journal's header. It takes no lock, so the member may be running. */
  public static void check(Path journal, VerifyingKey groupKey) throws IOException {
    Journal.check(journal, groupKey.id());
  }

  /**
   * Opens an existing journal. A missing one is never created here, as it may have been lost.
   *
   * @param tolerance how far a head's time may be from the clock, either way
   * @throws IOException if the journal is unreadable, in use, damaged, another group's or of a
   *     newer format
   */
  public static HeadApprover open(
      Path journal, VerifyingKey groupKey, Duration tolerance, TimeSource time) throws IOException {
    return new HeadApprover(journal, groupKey, tolerance, time, Limits.DEFAULT);
  }

  /**
   * Checks a head, and returns once its approval is on disk. Interrupts are ignored.
   *
   * @throws HeadRefusedException if a check fails
   * @throws MissingEntriesException if the head cannot be judged without more entries
   * @throws IOException if the journal is closed, or this or any earlier write to it failed
   */
  public void approve(Proposal proposal)
      throws HeadRefusedException, MissingEntriesException, IOException {
    journal.requireHealthy();
    try {
      Head head = read(proposal.getHead());
      SplicedHead claim = SplicedHead.of(head);
      if (claim == null) {
        approvePlain(head, proposal.getHead());
      } else {
        approveSpliced(claim, proposal);
      }
    } catch (HeadRefusedException e) {
      refused.merge(e.reason(), 1L, Long::sum);
      throw e;
    }
  }

  /** Makes the checks that need no history. Time is judged on arrival, before any wait. */
  private Head read(ByteString bytes) throws HeadRefusedException {
    Head head;
    try {
      head = Head.parse(bytes.toByteArray());
    } catch (RejectedException e) {
      throw new HeadRefusedException(
          Reason.MALFORMED, "the head is not a well-formed one of kind 1 or 2");
    }
    if (!head.keyId().equals(key.id())) {
      throw new HeadRefusedException(
          Reason.WRONG_KEY, "the head is not of this group's key, " + key.id());
    }
    long ahead = head.time().toEpochMilli() - Math.max(0, time.currentTimeMillis());
    if (Math.abs(ahead) > toleranceMillis) {
      throw new HeadRefusedException(
          Reason.WRONG_TIME,
          "the head's time is %s s %s this member's clock, and the tolerance is %s s"
              .formatted(
                  seconds(Math.abs(ahead)),
                  ahead > 0 ? "ahead of" : "behind",
                  seconds(toleranceMillis)));
    }
    return head;
  }

  private static String seconds(long millis) {
    return BigDecimal.valueOf(millis, 3).stripTrailingZeros().toPlainString();
  }

  private void approvePlain(Head head, ByteString bytes) throws IOException {
    synchronized (recording) {
      if (!plainHeads.contains(bytes)) {
        commit(head);
      }
    }
  }

  private void approveSpliced(SplicedHead head, Proposal proposal)
      throws HeadRefusedException, MissingEntriesException, IOException {
    if (!head.inRange()) {
      throw new HeadRefusedException(
          Reason.OUT_OF_RANGE,
          "an epoch has at most "
              + MAX_EPOCH
              + " heads, and "
              + SplicedHead.MAX_IN_FLIGHT
              + " in flight");
    }
    epochLocks.begin(head.tree());
    try {
      Known known = known(head.tree());
      if (HistoryChecks.isRepeat(head, known)) {
        return;
      }
      requireRoom(head);
      EpochEntries chain = known.chain();
      if (head.size() == 0) {
        checks.checkStart(head, proposal, this::known);
      } else {
        chain = checks.checkHistory(head, proposal.getEntriesList(), known);
      }
      synchronized (recording) {
        requireRoom(head); // Another new epoch may have taken the last place.
        commit(head.head());
      }
      if (chain.size() > 0) {
        entryCache.put(head.tree(), chain);
      }
    } finally {
      epochLocks.end(head.tree());
    }
  }

  private Known known(UUID tree) {
    return new Known(epochs.getOrDefault(tree, SignedHeads.NOTHING), chain(tree));
  }

  private EpochEntries chain(UUID tree) {
    return Objects.requireNonNullElse(entryCache.get(tree), EpochEntries.EMPTY);
  }

  private void requireRoom(SplicedHead head) throws HeadRefusedException {
    if (epochs.size() >= maxEpochs && !epochs.containsKey(head.tree())) {
      throw new HeadRefusedException(
          Reason.JOURNAL_FULL,
          "this member's journal is full at " + maxEpochs + " epochs; the group needs a new key");
    }
  }

  @GuardedBy("recording")
  private void commit(Head head) throws IOException {
    journal.append(time.currentTimeMillis(), head);
    approved.incrementAndGet();
  }

  private void remember(Head head) {
    SplicedHead claim = SplicedHead.of(head);
    if (claim != null) {
      epochs.put(claim.tree(), epochs.getOrDefault(claim.tree(), SignedHeads.NOTHING).plus(claim));
    } else {
      plainHeads.add(ByteString.copyFrom(head.bytes()));
      if (plainHeads.size() > RECENT_PLAIN_HEADS) {
        plainHeads.remove(plainHeads.iterator().next());
      }
    }
  }

  /**
   * Returns the proposal with the entries from index {@code from} on, to answer {@link
   * MissingEntriesException}, or empty if this member lacks them. Any index is safe. It never waits
   * for a catch-up or the disk.
   */
  public Optional<Proposal> since(Proposal proposal, int from) {
    SplicedHead head = SplicedHead.parse(proposal.getHead());
    return head == null ? Optional.empty() : chain(head.tree()).since(proposal, head, from);
  }

  /** Returns false once the journal is closed or a write to it has failed. */
  public boolean isHealthy() {
    return journal.isHealthy();
  }

  /** Returns how many heads were approved since opening, without repeats. */
  public long approved() {
    return approved.get();
  }

  /** Returns how many proposals were refused for a reason since opening. */
  public long refused(Reason reason) {
    return refused.getOrDefault(reason, 0L);
  }

  @Override
  public void close() throws IOException {
    journal.close();
  }
}
