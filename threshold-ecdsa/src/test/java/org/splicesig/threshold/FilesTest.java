package org.splicesig.threshold;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.splicesig.group.SecretFile;
import org.splicesig.keys.Algorithm;
import org.splicesig.keys.KeyFormatException;
import org.splicesig.threshold.store.ThresholdFiles;

class FilesTest extends GroupFixture {
  private String refusal(ThresholdParty.Builder party) {
    return assertThrows(IOException.class, party::start).getMessage();
  }

  @Test
  void aShareIsOwnerOnlyAndOpensInOneProcessAtATime() throws Exception {
    makeGroup(2, 3);
    for (Path file : List.of(file(1).path(), file(1).bans(), file(1).checks())) {
      assertEquals("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
    }
    start(1);
    assertTrue(refusal(party(1).listen("127.0.0.1:" + Ports.next())).contains("in use"));
    assertTrue(
        refusal(party(2).listen(roster.addressOf(1).toString())).contains("cannot listen on"));
    start(2);
  }

  @Test
  void anAlteredShareIsRefusedEvenWithARightChecksum() throws Exception {
    makeGroup(2, 3);
    SecretFile form = new SecretFile(ThresholdFiles.SHARE, "");
    byte[] payload = form.open(Files.readAllBytes(file(1).path()), () -> null);
    payload[payload.length - 1] ^= 1;
    Files.delete(file(1).path());
    form.create(file(1).path(), payload, null);
    assertTrue(refusal(party(1)).contains("has been altered"));

    Files.copy(file(3).path(), file(2).path(), StandardCopyOption.REPLACE_EXISTING);
    assertTrue(refusal(party(2)).contains("another identity key"));

    Files.writeString(file(3).path(), Files.readString(file(3).path()).replace(" v1\n", " v2\n"));
    assertTrue(refusal(party(3)).contains("Use a newer splicesig"));
  }

  @Test
  void aShareOutlivesNewAddressesAndCoordinatorsButNotANewOrder() throws Exception {
    makeGroup(2, 3);
    List<ThresholdMember> members = new ArrayList<>(roster(2, 3).parties());
    members.add(ThresholdIdentity.generate().coordinator("other"));
    String before = roster.fingerprint();
    roster = ThresholdRoster.of(2, members, Algorithm.P256, ParameterSet.FAST);
    assertNotEquals(before, roster.fingerprint());
    party(1).start().close();
    Collections.swap(members, 1, 2);
    roster = ThresholdRoster.of(2, members, Algorithm.P256, ParameterSet.FAST);
    assertTrue(refusal(party(1)).contains("a roster with other parties or settings"));
  }

  @Test
  void bansCannotBeEditedAwayOrSwapped() throws Exception {
    makeGroup(2, 3);
    party(1).ban("p2").start().close();
    Files.writeString(
        file(1).bans(), Files.readString(file(1).bans()).replace("banned 2", "banned"));
    assertTrue(refusal(party(1)).contains("have been altered"));
    Files.copy(file(3).bans(), file(1).bans(), StandardCopyOption.REPLACE_EXISTING);
    assertTrue(refusal(party(1)).contains("another share's"));
  }

  @Test
  void aLostJournalIsNeverReplacedUnasked() throws Exception {
    makeGroup(2, 3);
    party(1).ban("p2").start().close();
    Files.delete(file(1).journal());
    assertTrue(refusal(party(1)).contains("p1.journal, and a party must not forget"));
    parties.put(1, party(1).recreate().start());
    assertEquals(List.of("p2"), bannedBy(1));
  }

  @Test
  void aPassphraseGuardsAShare() throws Exception {
    roster = roster(2, 3);
    file(1).create(shares().get(0), roster.digest(), "open".toCharArray());
    assertTrue(refusal(party(1)).contains("passphrase"));
    party(1).passphrase("open"::toCharArray).start().close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "threshold 2 | threshold 4 | from 2 to the number of parties",
        "threshold 2 | threshold 99999999999 | needs a line 'threshold'",
        "threshold 2 | algorithm p256 | line 4: 'algorithm' comes once",
        "algorithm p256 | algorithm ed25519 | p256 or secp256k1",
        "party p2 | party p1 | p1 and p1 have the same name",
        "party p2 M | party p2 N | line 6: the member's key is damaged",
        "party p2 | party p/2 | a member's name has",
        "127.0.0.1 | 127.0.0.1/ | an address is HOST:PORT",
        "coordinator | # | coordinators must be from 1",
        "threshold-roster | roster | found a witness roster"
      })
  void aRostersMistakesAreNamed(String right, String wrong, String error) throws IOException {
    roster = roster(2, 3);
    roster.write(dir.resolve("roster"));
    String text = Files.readString(dir.resolve("roster"));
    assertEquals(roster.fingerprint(), ThresholdRoster.parse(text.getBytes(UTF_8)).fingerprint());
    String message =
        assertThrows(
                KeyFormatException.class,
                () -> ThresholdRoster.parse(text.replace(right, wrong).getBytes(UTF_8)))
            .getMessage();
    assertTrue(message.contains(error), message);
  }
}
