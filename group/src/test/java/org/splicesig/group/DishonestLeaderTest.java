package org.splicesig.group;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.splicesig.group.HeadRefusedException.Reason.BAD_ENTRY;
import static org.splicesig.group.HeadRefusedException.Reason.BAD_SEAL;
import static org.splicesig.group.HeadRefusedException.Reason.FORK;
import static org.splicesig.group.HeadRefusedException.Reason.MALFORMED;
import static org.splicesig.group.HeadRefusedException.Reason.OUT_OF_RANGE;
import static org.splicesig.group.HeadRefusedException.Reason.SECOND_HEAD;
import static org.splicesig.group.HeadRefusedException.Reason.STALE;
import static org.splicesig.group.HeadRefusedException.Reason.WRONG_KEY;
import static org.splicesig.group.HeadRefusedException.Reason.WRONG_PREVIOUS;
import static org.splicesig.group.HeadRefusedException.Reason.WRONG_ROOT;
import static org.splicesig.group.HeadRefusedException.Reason.WRONG_TIME;
import static org.splicesig.group.Script.BATCH_ROOT;
import static org.splicesig.group.Script.KEY_ID;
import static org.splicesig.group.Script.NOW;
import static org.splicesig.group.Script.PREVIOUS;
import static org.splicesig.group.Script.ROOT;
import static org.splicesig.group.Script.TREE_ID;
import static org.splicesig.group.Script.alone;
import static org.splicesig.group.Script.failed;
import static org.splicesig.group.Script.flip;
import static org.splicesig.group.Script.forged;
import static org.splicesig.group.Script.plain;
import static org.splicesig.group.Script.sealed;

import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.internal.Format;
import org.splicesig.proto.v1.HistoryEntry;
import org.splicesig.proto.v1.Proposal;

/** Each proposal here tells one lie, and is otherwise consistent. */
class DishonestLeaderTest extends MemberFixture {
  private final Script successor = new Script(2);

  /** Returns the same epoch with another sealed head at one index. */
  private static Script forkedAt(int index, int size) {
    Script fork = new Script(1).upTo(index);
    return fork.add(sealed(flip(fork.next(), BATCH_ROOT))).upTo(size);
  }

  private void restartIf(boolean restart) throws Exception {
    if (restart) {
      restart();
    }
  }

  @Test
  void unreadableHead() throws Exception {
    refuses(MALFORMED, Proposal.getDefaultInstance());
    refuses(MALFORMED, alone(flip(script.next(), 0)));
    refuses(MALFORMED, alone(script.next().substring(0, 148)));
    refuses(MALFORMED, script.upTo(2).with(script.head(1, 2), 0, 2));
  }

  @Test
  void anotherKey() throws Exception {
    refuses(WRONG_KEY, alone(flip(script.next(), KEY_ID)));
    refuses(WRONG_KEY, alone(flip(plain(NOW.toEpochMilli()), KEY_ID)));
  }

  @Test
  void timeOutOfTolerance() throws Exception {
    long now = NOW.toEpochMilli();
    member.approve(alone(plain(now + 30_000)));
    member.approve(alone(plain(now - 30_000)));
    assertEquals(
        "the head's time is 30.001 s ahead of this member's clock, and the tolerance is 30 s",
        refuses(WRONG_TIME, alone(plain(now + 30_001))));
    refuses(WRONG_TIME, alone(plain(now - 30_001)));
    refuses(WRONG_TIME, alone(plain(Long.MAX_VALUE)));
    time.advance(Duration.ofSeconds(100));
    assertEquals(
        "the head's time is 100 s behind this member's clock, and the tolerance is 30 s",
        refuses(WRONG_TIME, script.propose(0)));
  }

  @Test
  void epochTooLongOrTooManyInFlight() throws Exception {
    refuses(OUT_OF_RANGE, alone(script.head(16, 0)));
    member.approve(alone(script.head(15, 0)));
    while (successor.entries.size() < HeadApprover.MAX_EPOCH - 1) {
      successor.add(failed(successor.next()));
    }
    member.approve(successor.propose(0));
    refuses(OUT_OF_RANGE, successor.upTo(HeadApprover.MAX_EPOCH).propose(0));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void twoHeadsAtOneIndex(boolean restart) throws Exception {
    member.approve(script.upTo(3).with(script.head(9, 1), 0, 1));
    member.approve(script.propose(0));
    restartIf(restart);
    refuses(SECOND_HEAD, script.with(flip(script.next(), BATCH_ROOT), 0, 3));
    refuses(SECOND_HEAD, script.with(script.head(3, 2), 0, 3));
    refuses(SECOND_HEAD, script.with(script.head(9, 3), 0, 3));
    member.approve(alone(script.head(9, 1)));
    assertEquals(2, logged().size());
  }

  @Test
  void secondHeadUnderASignedHistory() throws Exception {
    member.approve(script.upTo(1).propose(0));
    member.approve(script.upTo(3).propose(0));
    Proposal second = script.with(flip(script.head(1, 1), BATCH_ROOT), 0, 1);
    refuses(SECOND_HEAD, second);
    refuses(FORK, script.with(flip(script.head(2, 2), BATCH_ROOT), 0, 2));
    restart();
    refuses(STALE, second);
    refuses(STALE, alone(flip(script.head(0, 0), BATCH_ROOT)));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void forkedHistory(boolean restart) throws Exception {
    member.approve(script.upTo(4).propose(0));
    restartIf(restart);
    Script fork = forkedAt(1, 4);
    refuses(FORK, alone(fork.head(5, 4)));
    refuses(FORK, fork.with(fork.head(5, 3), 0, 4));
    refuses(FORK, script.with(fork.head(5, 3), 0, 4));
    // This entry 4 is the head that the member signed, so only the root shows the fork.
    refuses(FORK, fork.add(failed(script.next())).propose(0));
    member.approve(script.upTo(6).propose(0));
  }

  @Test
  void forkWhoseEntriesAgreeWithEachOther() throws Exception {
    member.approve(script.upTo(4).with(script.head(9, 4), 0, 4));
    restart();
    refuses(FORK, forkedAt(1, 6).propose(0));
  }

  @Test
  void overlappingEntryThatDiffers() throws Exception {
    member.approve(script.upTo(3).propose(0));
    Proposal.Builder next = script.upTo(4).propose(1).toBuilder();
    refuses(FORK, next.setEntries(1, failed(script.head(2, 2))).build());
    HistoryEntry otherHead = script.entries.get(2).toBuilder().setHead(script.head(2, 1)).build();
    refuses(FORK, next.setEntries(1, otherHead).build());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void entryThatIsNotTheHeadSignedThere(boolean restart) throws Exception {
    member.approve(script.upTo(2).propose(0));
    restartIf(restart);
    refuses(FORK, forkedAt(2, 3).propose(0));
  }

  @ParameterizedTest
  @ValueSource(ints = {ROOT, PREVIOUS})
  void entrySealedOverAnotherHistory(int field) throws Exception {
    refuses(FORK, script.upTo(2).add(sealed(flip(script.next(), field))).propose(0));
  }

  @Test
  void falseRootOrPreviousEntryCostsNoSealCheck() throws Exception {
    refuses(WRONG_ROOT, alone(flip(script.next(), ROOT)));
    script.upTo(3);
    refuses(WRONG_ROOT, script.with(flip(script.next(), ROOT), 0, 3));
    refuses(WRONG_PREVIOUS, script.with(flip(script.next(), PREVIOUS), 0, 3));
    assertEquals(0, sealChecks.get());
    member.approve(script.propose(0));
    refuses(WRONG_PREVIOUS, alone(flip(script.head(4, 2), PREVIOUS)));
  }

  @Test
  void failedEntryWithFalseClaimsIsNotSignedLater() throws Exception {
    refuses(FORK, script.upTo(1).add(failed(flip(script.next(), PREVIOUS))).propose(0));
    ByteString lie = flip(successor.next(), PREVIOUS);
    member.approve(successor.add(failed(lie)).propose(0));
    refuses(WRONG_PREVIOUS, alone(lie));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 4})
  void unsealedHeadPassedOffAsSealed(int index) throws Exception {
    member.approve(script.upTo(2).propose(0));
    Script lie = new Script(1).upTo(index);
    lie.add(forged(lie.next())).upTo(5);
    refuses(BAD_SEAL, lie.propose(2));
    refuses(BAD_SEAL, lie.propose(2));
    restart();
    refuses(BAD_SEAL, lie.propose(0));
    member.approve(script.upTo(5).propose(0));
  }

  @Test
  void entriesPastTheHistoryAreNotKept() throws Exception {
    script.upTo(1).add(forged(script.next()));
    member.approve(script.with(script.head(3, 1), 0, 2));
    isBehind(1, alone(script.next()));
    refuses(BAD_SEAL, script.propose(0));
  }

  @Test
  void entryFromSomewhereElse() throws Exception {
    ByteString right = script.upTo(1).next();
    for (ByteString head :
        List.of(
            flip(right, KEY_ID),
            flip(right, TREE_ID),
            script.head(2, 1),
            script.head(0, 0),
            plain(NOW.toEpochMilli()),
            right.substring(1))) {
      refuses(BAD_ENTRY, new Script(1).upTo(1).add(sealed(head)).propose(0));
      refuses(BAD_ENTRY, new Script(1).upTo(1).add(failed(head)).propose(0));
    }
    ByteString huge = ByteString.copyFrom(new byte[Format.MAX_SEAL_BYTES + 1]);
    refuses(BAD_ENTRY, script.add(failed(right).toBuilder().setSeal(huge).build()).propose(0));
    refuses(BAD_ENTRY, successor.upTo(3).with(successor.head(2, 2), 0, 3));
    refuses(BAD_ENTRY, successor.upTo(16).add(failed(successor.head(16, 0))).propose(0));
  }

  @Test
  void falseEntryOfThePreviousEpoch() throws Exception {
    ByteString last = script.upTo(2).next();
    Proposal honest = successor.after(sealed(last));
    refuses(WRONG_PREVIOUS, alone(honest.getHead()));
    refuses(WRONG_PREVIOUS, honest.toBuilder().setPreviousEpoch(failed(last)).build());
    refuses(BAD_SEAL, successor.after(forged(last)));
    refuses(BAD_ENTRY, successor.after(sealed(flip(last, KEY_ID))));
    refuses(BAD_ENTRY, successor.after(sealed(plain(NOW.toEpochMilli()))));
    refuses(BAD_ENTRY, successor.after(sealed(successor.head(1, 0))));
    refuses(BAD_ENTRY, successor.after(HistoryEntry.getDefaultInstance()));
    member.approve(honest);
    member.approve(new Script(3).after(failed(last)));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void previousEpochAgainstWhatWasSignedInIt(boolean restart) throws Exception {
    member.approve(script.upTo(3).with(script.head(4, 3), 0, 3));
    restartIf(restart);
    refuses(WRONG_PREVIOUS, successor.after(sealed(script.head(3, 3))));
    refuses(FORK, successor.after(sealed(flip(script.head(4, 3), BATCH_ROOT))));
    refuses(FORK, successor.after(sealed(forkedAt(1, 3).head(5, 3))));
    if (!restart) {
      refuses(FORK, successor.after(sealed(forkedAt(1, 3).head(5, 2))));
    }
    member.approve(successor.after(sealed(script.head(4, 3))));
  }
}
