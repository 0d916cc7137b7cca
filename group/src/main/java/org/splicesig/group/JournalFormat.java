package org.splicesig.group;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.splicesig.Head;
import org.splicesig.RejectedException;
import org.splicesig.internal.Format;
import org.splicesig.keys.KeyId;

/**
 * The bytes of a journal, which docs/journal.md specifies. Records have one length, so that no
 * damaged length field can make the rest of the file pass for a torn record.
 */
final class JournalFormat {
  private static final byte[] MAGIC = "splicesig/journal\0".getBytes(US_ASCII);
  private static final int VERSION = 1;
  private static final int KEY_AT = MAGIC.length + Short.BYTES;

  static final int HEADER_BYTES = KEY_AT + KeyId.BYTES + Integer.BYTES;
  static final int RECORD_BYTES = Long.BYTES + Format.SPLICED_HEAD_BYTES + Integer.BYTES;

  private JournalFormat() {}

  static byte[] header(KeyId key) {
    ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
    return withChecksum(header.put(MAGIC).putShort((short) VERSION).put(key.bytes()).array(), 0);
  }

  /** Returns the group's key id from the first bytes of a file. */
  static KeyId readHeader(byte[] header, Path file) throws IOException {
    int same = Arrays.mismatch(header, MAGIC);
    if (header.length == 0) {
      throw new IOException(
          file
              + " is empty, and a journal never is\n"
              + "Restore the newest copy. If there is none, remove the file, and the next start will"
              + " say how to go on.");
    }
    if (same >= 0 && same < Math.min(header.length, MAGIC.length)) {
      throw new IOException(file + " is not a journal\nCheck the path.");
    }
    int version = header.length < KEY_AT ? 0 : ByteBuffer.wrap(header).getChar(MAGIC.length);
    if (version > VERSION) {
      throw new IOException(
          "%s is a journal of format %s, and this release reads format %s\nUse a newer release."
              .formatted(file, version, VERSION));
    }
    if (version != VERSION || header.length < HEADER_BYTES || !isIntact(header, 0)) {
      throw damaged(file, 0);
    }
    return KeyId.of(Arrays.copyOfRange(header, KEY_AT, KEY_AT + KeyId.BYTES));
  }

  static byte[] record(long millis, Head head, long offset) {
    return withChecksum(
        ByteBuffer.allocate(RECORD_BYTES).putLong(millis).put(head.bytes()).array(), offset);
  }

  /** Returns a record's head, or null unless the record is whole and was written at this offset. */
  static @Nullable Head readHead(byte[] record, long offset) {
    if (record.length < RECORD_BYTES || !isIntact(record, offset)) {
      return null;
    }
    boolean plain = record[Long.BYTES] == Format.PLAIN_KIND;
    int end = Long.BYTES + (plain ? Format.PLAIN_HEAD_BYTES : Format.SPLICED_HEAD_BYTES);
    try {
      Head head = Head.parse(Arrays.copyOfRange(record, Long.BYTES, end));
      SplicedHead claim = SplicedHead.of(head);
      // No member approves an out-of-range head, and remembering one could take 32 MiB.
      return claim == null || claim.inRange() ? head : null;
    } catch (RejectedException e) {
      return null;
    }
  }

  static Instant readTime(byte[] record) {
    return Instant.ofEpochMilli(ByteBuffer.wrap(record).getLong());
  }

  static IOException damaged(Path file, long offset) {
    return new IOException(
        file
            + " is damaged at offset "
            + offset
            + "\nRestore a complete copy. Failing that, the group needs a new key: a member"
            + " that forgets a head could sign its rival.");
  }

  private static byte[] withChecksum(byte[] block, long offset) {
    ByteBuffer.wrap(block).putInt(block.length - Integer.BYTES, checksum(block, offset));
    return block;
  }

  private static boolean isIntact(byte[] block, long offset) {
    return ByteBuffer.wrap(block).getInt(block.length - Integer.BYTES) == checksum(block, offset);
  }

  /** Covers the offset too, so that a record cut from the middle is noticed. */
  private static int checksum(byte[] block, long offset) {
    CRC32C crc = new CRC32C();
    crc.update(ByteBuffer.allocate(Long.BYTES).putLong(offset).array());
    crc.update(block, 0, block.length - Integer.BYTES);
    return (int) crc.getValue();
  }
}
