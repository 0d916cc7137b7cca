package org.splicesig.cosign;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.splicesig.Head;
import org.splicesig.group.JournalReader;
import org.splicesig.keys.KeyId;

/**
 * Lists, oldest first, every head that a witness agreed to cosign, for an auditor.
 *
 * <p>It reads the records that the journal had when it was opened, and does not disturb a running
 * witness. A listed head may have no seal, since its round may have failed. Not thread-safe.
 */
public final class WitnessLog implements Closeable {
  /**
   * A head in the journal.
   *
   * @param when the time on the witness's clock when it approved the head
   * @param head the approved head
   */
  public record Cosigned(Instant when, Head head) {}

  private final JournalReader reader;

  private WitnessLog(JournalReader reader) {
    this.reader = reader;
  }

  /**
   * Opens a journal.
   *
   * @throws IOException if the file cannot be read or is not a journal that this release supports.
   *     In the second case the message has one line for the cause and one for the remedy
   */
  public static WitnessLog open(Path journal) throws IOException {
    return new WitnessLog(new JournalReader(journal));
  }

  /** Returns the id of the group's key. */
  public KeyId keyId() {
    return reader.keyId();
  }

  /**
   * Returns the next head, or null after the last.
   *
   * @throws IOException at damage before the last record, naming its offset
   */
  public @Nullable Cosigned next() throws IOException {
    JournalReader.Item item = reader.next();
    return item == null ? null : new Cosigned(item.time(), item.head());
  }

  /**
   * Once {@link #next} has given null, returns the length of a last record that is not whole, or 0.
   * A crash leaves one, and so may a write that is under way.
   */
  public long tornBytes() {
    return reader.unread();
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
