package org.splicesig.group;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.splicesig.ManualTime;

/** The fuzz target for journals. */
class JournalFuzzTest {
  enum Form {
    JOURNAL,
    /** Its checksums are put right first. */
    MENDED_JOURNAL
  }

  private final Path file;

  JournalFuzzTest(@TempDir Path dir) {
    file = dir.resolve("journal");
  }

  List<byte[]> seeds(Form form) throws Exception {
    Files.deleteIfExists(file);
    HeadApprover.create(file, Script.KEY.publicKey());
    try (HeadApprover member = open()) {
      member.approve(Script.alone(Script.plain(Script.NOW.toEpochMilli())));
      Script script = new Script(1);
      for (int size = 0; size < (form == Form.JOURNAL ? 1 : 4); size++) {
        member.approve(script.upTo(size).propose(0));
      }
      member.approve(new Script(2).propose(0));
    }
    return List.of(Files.readAllBytes(file));
  }

  private HeadApprover open() throws IOException {
    return HeadApprover.open(
        file, Script.KEY.publicKey(), HeadApprover.DEFAULT_TOLERANCE, new ManualTime(Script.NOW));
  }

  boolean accepts(Form form, byte[] input) throws IOException {
    Files.write(file, form == Form.JOURNAL ? input : mend(input));
    long whole;
    try (JournalReader reader = new JournalReader(file)) {
      for (JournalReader.Item item; (item = reader.next()) != null; ) {
        SplicedHead head = SplicedHead.of(item.head());
        assertTrue(head == null || head.inRange(), "a member's memory is sized by the index");
      }
      whole = reader.offset();
      open().close();
    } catch (IOException e) {
      assertEquals(2, e.getMessage().lines().count(), e.getMessage());
      assertEquals(input.length, Files.size(file), "a refused journal was changed");
      return false;
    }
    assertEquals(whole, Files.size(file));
    assertTrue(input.length - whole <= JournalFormat.RECORD_BYTES, "two records were dropped");
    return true;
  }

  private static byte[] mend(byte[] journal) {
    int start = 0;
    for (int end = JournalFormat.HEADER_BYTES;
        end <= journal.length;
        start = end, end += JournalFormat.RECORD_BYTES) {
      CRC32C crc = new CRC32C();
      crc.update(ByteBuffer.allocate(Long.BYTES).putLong(start).array());
      crc.update(journal, start, end - start - Integer.BYTES);
      ByteBuffer.wrap(journal).putInt(end - Integer.BYTES, (int) crc.getValue());
    }
    return journal;
  }

  @ParameterizedTest
  @EnumSource
  void everySeedIsAccepted(Form form) throws Exception {
    for (byte[] seed : seeds(form)) {
      assertTrue(accepts(form, seed), () -> HexFormat.of().formatHex(seed));
    }
  }
}
