package org.splicesig.threshold;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.splicesig.SignQueue;
import org.splicesig.TimeSource;
import org.splicesig.threshold.protocol.InterruptedCheck;
import org.splicesig.threshold.store.PartyStorage;
import org.splicesig.threshold.store.Recovery;

/** Party 2 starts again, after a crash or with files that were lost or restored. */
class RecoveryTest extends GroupFixture {
  @BeforeEach
  void makeGroup() throws IOException {
    makeGroup(2, 3);
  }

  private void crashWhileChecking(Integer... peers) throws Exception {
    try (PartyStorage records =
        new PartyStorage(
            file(2),
            shares().get(1),
            new Recovery(roster.directory),
            Duration.ofSeconds(1),
            TimeSource.system())) {
      InterruptedCheck.begin(records.bans, List.of(peers));
    }
  }

  private static void refused(ThresholdParty.Builder party, String... words) {
    String message = assertThrows(IOException.class, party::start).getMessage();
    assertEquals(2, message.lines().count(), message);
    for (String word : words) {
      assertTrue(message.contains(word), message);
    }
  }

  private static List<String> bansOf(ThresholdParty.Builder builder) throws IOException {
    try (ThresholdParty party = builder.start()) {
      return party.banned();
    }
  }

  @Test
  void olderBansLiftNoBanAndAreBroughtUpToDate() throws Exception {
    byte[] backup = Files.readAllBytes(file(2).bans());
    new Rogue(this, 1).frames = Rogue.spoiling(1);
    start(2);
    fails(queue(coordinator().build()), "p2 has banned p1");
    stop(2);
    String newest = Files.readString(file(2).bans());
    Files.write(file(2).bans(), backup);
    assertEquals(List.of("p1"), bansOf(party(2)));
    assertEquals(newest, Files.readString(file(2).bans()));
  }

  @Test
  void olderChecksLiftNoBan() throws Exception {
    byte[] backup = Files.readAllBytes(file(2).checks());
    bansOf(party(2).ban("p1"));
    Files.write(file(2).checks(), backup);
    assertEquals(List.of("p1"), bansOf(party(2)));
  }

  @Test
  void neitherAStopNorAKillBetweenSealsNeedsAPardon() throws Exception {
    start(1, 2);
    String bans = Files.readString(file(2).bans());
    SignQueue queue = queue(coordinator().build());
    sign(queue);
    byte[] leftByAKill = Files.readAllBytes(file(2).checks());
    stop(2);
    assertEquals(List.of(), bansOf(party(2)));
    Files.write(file(2).checks(), leftByAKill);
    assertEquals(List.of(), bansOf(party(2)));
    assertEquals(bans, Files.readString(file(2).bans()));
  }

  @Test
  void aCrashInACheckStopsEveryStartUntilThePeerIsPardoned() throws Exception {
    crashWhileChecking(1);
    for (int restart = 0; restart < 2; restart++) {
      refused(party(2), "stopped during a check", "with --pardon p1.", "with --ban p1.");
    }
    refused(party(2).pardon("p1").pardon("p3"), "p3 needs no pardon");
    parties.put(2, party(2).pardon("p1").start());
    start(1);
    sign(queue(coordinator().build()));
    stop(2);
    refused(party(2).pardon("p1"), "Leave out --pardon p1");
  }

  @Test
  void eachPeerOfTheCheckIsBannedOrPardoned() throws Exception {
    crashWhileChecking(1, 3);
    refused(party(2).ban("p1"), "with --pardon p3.");
    refused(party(2).ban("p1").pardon("p1").pardon("p3"), "nothing lifts a ban");
    assertEquals(List.of("p1"), bansOf(party(2).ban("p1").pardon("p3")));
    assertEquals(List.of("p1"), bansOf(party(2)));
  }

  @Test
  void pardonsRunOutWhicheverFileIsRestoredOrLost() throws Exception {
    byte[] backup = Files.readAllBytes(file(2).bans());
    for (int pardon = 1; pardon <= 8; pardon++) {
      crashWhileChecking(1);
      Files.write(file(2).bans(), backup);
      bansOf(party(2).pardon("p1"));
    }
    crashWhileChecking(1);
    refused(party(2).pardon("p1"), "More than 8 pardons", "--ban p1");
    Files.delete(file(2).checks());
    refused(party(2).pardon("p1").pardon("p3"), "More than 8 pardons");
    assertEquals(List.of("p1"), bansOf(party(2).ban("p1").pardon("p3")));
  }

  @Test
  void lostChecksPutEveryPeerInDoubtAndARefusalMakesNoFile() throws Exception {
    Files.delete(file(2).checks());
    refused(party(2), "cannot find " + file(2).checks(), "--pardon p1 --pardon p3");
    Files.delete(file(2).bans());
    Files.delete(file(2).journal());
    refused(party(2).recreate(), "--pardon p1 --pardon p3");
    assertFalse(
        List.of(file(2).bans(), file(2).checks(), file(2).journal()).stream()
            .anyMatch(Files::exists));
    assertEquals(List.of("p1"), bansOf(party(2).recreate().ban("p1").pardon("p3")));
  }

  @Test
  void aMarkCannotBeEditedAwayOrCoveredByAnotherFile() throws Exception {
    crashWhileChecking(1);
    Files.writeString(
        file(2).checks(), Files.readString(file(2).checks()).replace("checking 1", "checking"));
    refused(party(2), "have been altered");
    Files.copy(file(2).bans(), file(2).checks(), StandardCopyOption.REPLACE_EXISTING);
    refused(party(2), "found a threshold party's bans");
    Files.write(file(2).checks(), new byte[0]);
    refused(party(2), "found an empty file");
  }

  @Test
  void aPartyWhoseChecksAreRemovedStopsSigningAndBansNobody() throws Exception {
    start(1, 2);
    Files.delete(file(2).checks());
    fails(queue(coordinator().build()), "could not store its bans");
    assertEquals(List.of(), bannedBy(2));
  }
}
