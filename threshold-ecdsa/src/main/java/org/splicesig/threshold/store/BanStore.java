package org.splicesig.threshold.store;

import java.io.Closeable;
import java.io.IOException;
import org.splicesig.threshold.protocol.Bans;

/**
 * Keeps a running party's bans in two files. Thread-safe.
 *
 * <p>{@code .bans} changes only with a ban or a pardon, and is the one to back up. {@code .checks}
 * has the same and the checks under way, so it exposes an older {@code .bans} or a crash in a
 * check. Both are apart from the share, so that putting back a copy of the share lifts no ban.
 */
final class BanStore implements Bans.Store, Closeable {
  private final BanFile bansText;
  private final BanFile checksText;
  private final SectorFile bans;
  private final SectorFile checks;
  private BanRecord last;
  private boolean closed;

  /** Writes both files. Bans of version 2 go last, since they say that the checks exist. */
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
      // Losing the end of a check costs only a pardon, which is not worth a sync for each.
      checks.write(checksText.text(next));
    }
    last = next;
  }

  /** Syncs the end of the last check, so that a power cut after a clean stop is no crash. */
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
