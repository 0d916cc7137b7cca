package org.splicesig.group;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.protobuf.ByteString;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.splicesig.internal.Format;
import org.splicesig.proto.v1.HistoryEntry;
import org.splicesig.proto.v1.Proposal;

class LeaderHistoryTest {
  private LeaderHistory leaderHistory = new LeaderHistory();
  private final Script script = new Script(1);

  private void append(List<HistoryEntry> entries) {
    for (HistoryEntry entry : entries) {
      byte[] seal = entry.getSeal().isEmpty() ? null : entry.getSeal().toByteArray();
      leaderHistory.appended(entry.getHead().toByteArray(), seal);
    }
  }

  private Proposal propose(ByteString head) {
    return leaderHistory.propose(Format.sealedData(head.toByteArray()));
  }

  @Test
  void aLateCallGetsTheEntriesOfItsOwnTime() {
    append(script.upTo(9).entries);
    assertEquals(script.propose(8), propose(script.next()));
    assertEquals(script.with(script.head(4, 4), 3, 4), propose(script.head(4, 4)));
    assertEquals(Optional.of(script.propose(2)), leaderHistory.since(script.propose(8), 2));
  }

  @Test
  void aSuccessorEndsAnEpochEvenIfItsFirstCallIsLate() {
    append(script.upTo(3).entries);
    Proposal first = new Script(2).after(script.entries.get(2));
    append(List.of(Script.failed(first.getHead())));
    assertEquals(Optional.empty(), leaderHistory.since(script.propose(0), 0));
    assertThrows(IllegalStateException.class, () -> propose(script.head(2, 2)));
    assertEquals(first, propose(first.getHead()));
  }

  @Test
  void dropsTheEpochUsedLeastRecently() {
    for (LeaderHistory small : List.of(new LeaderHistory(2, 1 << 20), new LeaderHistory(9, 2500))) {
      leaderHistory = small;
      Script idle = new Script(2).upTo(2);
      append(script.upTo(2).entries);
      append(idle.entries);
      propose(script.next());
      append(new Script(3).upTo(2).entries);
      propose(script.next());
      assertThrows(IllegalStateException.class, () -> propose(idle.next()));
      ByteString heir = new Script(4).after(idle.entries.get(1)).getHead();
      assertThrows(IllegalStateException.class, () -> propose(heir));
    }
  }

  @Test
  void explainsAnEpochThatIsTooLong() {
    while (script.entries.size() <= HeadApprover.MAX_EPOCH) {
      script.add(Script.failed(script.next()));
    }
    append(script.entries);
    propose(script.head(4095, 4095));
    var e = assertThrows(IllegalArgumentException.class, () -> propose(script.head(4096, 4096)));
    assertTrue(e.getMessage().endsWith("set the epoch length to 4096 or less"), e.getMessage());
  }

  @Test
  void proposesOnlyHeads() {
    byte[] otherPrefix = Format.sealedData(script.next().toByteArray());
    otherPrefix[0]++;
    for (byte[] data : List.of(new byte[0], otherPrefix, Format.sealedData(new byte[3]))) {
      assertThrows(IllegalArgumentException.class, () -> leaderHistory.propose(data));
    }
  }
}
