package org.splicesig.threshold.store;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.Closeable;
import java.io.IOException;
import org.splicesig.threshold.protocol.Bans;

/**
 * Keeps a running party's bans in two files. Thread-safe.
 *
 * <p>{@code .bans} changes only with a ban or a pardon, and is the file to back up. {@code .checks}
 * repeats it and lists the peers being checked, which reveals an outdated {@code .bans} or a crash
 * during a check. Neither is in the share file, so restoring a share lifts no ban.
 */
final class BanStore implements Bans.Store, Closeable {
  private final BanFile bansText;
  private final BanFile checksText;
  private final SectorFile bans;
  private final SectorFile checks;

  @GuardedBy("this")
  private BanRecord last;

  @GuardedBy("this")
  private boolean closed;

  /** Writes both files, {@code .checks} first: a version 2 {@code .bans} implies that it exists. */
  BanStore(BanFile bansText, BanFile checksText, BanRecord record) throws IOException {
    this.bansText = bansText;
    this.checksText = checksText;
    last = record;
    checks = new SectorFile(checksText.path(), checksText.text(record));
    try {
      bans = new SectorFile(bansText.path(), bansText.text(record));
    } catch (IOException | RuntimeException e) {
      checks.close();
      throw e;
    }
  }

  @Override
  public synchronized void save(Bans.State state) throws IOException {
    BanRecord next = new BanRecord(state.banned(), last.pardons(), state.checking());
    if (!next.banned().equals(last.banned())) {
      try {
        checks.writeAndSync(checksText.text(next));
      } finally {
        bans.writeAndSync(bansText.text(next)); // Either file is enough to keep the ban.
      }
    } else if (!last.checking().containsAll(next.checking())) {
      checks.writeAndSync(checksText.text(next));
    } else {
      // No sync: if a power cut loses the end of a check, the only cost is a pardon.
      checks.write(checksText.text(next));
    }
    last = next;
  }

  /** Syncs {@code .checks}, so that a power cut after a clean stop needs no pardon. */
  @Override
  public synchronized void close() throws IOException {
    if (!closed) {
      closed = true;
      try (bans;
          checks) {
        checks.sync();
      }
    }
  }
}
