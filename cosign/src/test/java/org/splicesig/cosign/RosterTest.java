package org.splicesig.cosign;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.BitSet;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.splicesig.Message;
import org.splicesig.Signer;
import org.splicesig.StandaloneVerifier;
import org.splicesig.cosign.bls.BlsSignature;
import org.splicesig.cosign.roster.RosterText;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.KeyFormatException;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.TrustStore;
import org.splicesig.service.SplicesigServer;

class RosterTest {
  private static final byte[] DATA = {7};
  private static final List<WitnessKey> KEYS =
      Stream.generate(WitnessKey::generate).limit(10).toList();
  private static final List<Member> MEMBERS =
      IntStream.range(0, 10).mapToObj(i -> KEYS.get(i).member("w" + i, "host:700" + i)).toList();
  private static final Roster ROSTER = Roster.of(3, MEMBERS);
  private static final String TEXT =
      RosterText.format(3, MEMBERS.stream().map(member -> member.entry).toList());

  @TempDir Path dir;

  private static byte[] seal(int... signers) {
    return seal(DATA, signers);
  }

  private static byte[] seal(byte[] data, int... signers) {
    BitSet bitmap = new BitSet();
    Arrays.stream(signers).forEach(bitmap::set);
    return ROSTER.seal(
        bitmap,
        bitmap.stream()
            .mapToObj(i -> KEYS.get(i).secret().sign(data))
            .reduce(BlsSignature::add)
            .orElseThrow());
  }

  private static void refused(Class<? extends Exception> type, String text, Executable action) {
    String message = assertThrows(type, action).getMessage();
    assertTrue(message.contains(text), message);
  }

  private static void unreadable(String expected, String text) {
    refused(KeyFormatException.class, expected, () -> Roster.parse(text.getBytes(UTF_8)));
  }

  private static String word(int member, int index) {
    return MEMBERS.get(member).entry.toText().split(" ", -1)[index];
  }

  @Test
  void theKeyAndTheBitmapAreLaidOutAsSpecified() {
    HexFormat hex = HexFormat.of();
    assertEquals(
        hex.formatHex("splicesig/roster/v1".getBytes(US_ASCII))
            + "00000000030000000a"
            + MEMBERS.stream()
                .map(m -> hex.formatHex(m.entry.key.bytes()))
                .collect(Collectors.joining()),
        hex.formatHex(ROSTER.encoded()));
    byte[] seal = seal(0, 2, 9);
    assertEquals(98, seal.length);
    assertArrayEquals(new byte[] {0b101, 0b10}, Arrays.copyOf(seal, 2));
    assertEquals(
        List.of("w0", "w2", "w9"), ROSTER.signers(seal).stream().map(Member::name).toList());
    assertEquals(4, ROSTER.indexOf(KEYS.get(4)));
    assertEquals(-1, ROSTER.indexOf(WitnessKey.generate()));
  }

  @Test
  void aMembersFileIsOneLineOfFourOrFiveWords() {
    String line = MEMBERS.get(1).entry.toText().strip();
    for (String bad : List.of(line + " more", "member w1 " + word(1, 2))) {
      refused(KeyFormatException.class, "NAME KEY PROOF", () -> Member.parse(bad.getBytes(UTF_8)));
    }
    byte[] two = (line + "\n" + MEMBERS.get(2).entry.toText()).getBytes(UTF_8);
    refused(KeyFormatException.class, "only one line", () -> Member.parse(two));
    unreadable("NAME KEY PROOF", TEXT.replace("member w1 ", "mumble w1 "));
  }

  @Test
  void membersDifferByKeyNameOrAddress() {
    Member member = KEYS.get(0).member("a", "host:1");
    assertEquals(member, KEYS.get(0).member("a", "host:1"));
    assertNotEquals(member, KEYS.get(1).member("a", "host:1"));
    assertNotEquals(member, KEYS.get(0).member("b", "host:1"));
    assertNotEquals(member, KEYS.get(0).member("a", "host:2"));
  }

  @Test
  void aSealNeedsTheAuthorityAndTheThreshold() {
    assertTrue(ROSTER.verifySeal(DATA, seal(0, 1, 2)));
    assertTrue(ROSTER.verifySeal(DATA, seal(IntStream.range(0, 10).toArray())));
    assertFalse(ROSTER.verifySeal(new byte[] {8}, seal(0, 1, 2)));
    assertFalse(ROSTER.verifySeal(DATA, seal(0, 1)));
    assertFalse(ROSTER.verifySeal(DATA, seal(IntStream.range(1, 10).toArray())));
  }

  @Test
  void anyChangeToTheBitmapOrLengthSpoilsASeal() {
    byte[] good = seal(0, 3, 4, 5, 6, 8);
    for (int bit = 0; bit < 32; bit++) {
      byte[] changed = good.clone();
      changed[bit / 8] ^= (byte) (1 << (bit % 8));
      assertFalse(ROSTER.verifySeal(DATA, changed), "bit " + bit);
      if (bit >= 10 && bit < 16) {
        assertThrows(IllegalArgumentException.class, () -> ROSTER.signers(changed));
      }
    }
    for (int length : new int[] {0, 2, 97, 99}) {
      assertFalse(ROSTER.verifySeal(DATA, Arrays.copyOf(good, length)));
    }
  }

  @Test
  void badGroupsAreRefused() {
    Class<IllegalArgumentException> bad = IllegalArgumentException.class;
    Member first = MEMBERS.get(0);
    refused(bad, "from 2 to 10, not 1", () -> Roster.of(1, MEMBERS));
    refused(bad, "from 2 to 10, not 11", () -> Roster.of(11, MEMBERS));
    refused(bad, "2 to 4096, not 1", () -> Roster.of(2, List.of(first)));
    refused(bad, "not 4097", () -> Roster.of(2, Collections.nCopies(4097, first)));
    refused(bad, "again", () -> Roster.of(2, List.of(first, KEYS.get(0).member("x", null))));
    refused(bad, "name W0", () -> Roster.of(2, List.of(first, KEYS.get(1).member("W0", null))));
    Member far = KEYS.get(1).member("far", "h".repeat(1 << 20) + ":1");
    refused(bad, "1 MiB", () -> Roster.of(2, List.of(first, far)));
    for (String name : List.of("", "a b", "-a", "a\u001b", "a#", "a/b", "é", "a".repeat(33))) {
      refused(bad, "name", () -> KEYS.get(0).member(name, null));
    }
    for (String address : List.of("", "host", "host:0", "a b:1", "::1:80", "https://host:1")) {
      refused(bad, "HOST:PORT", () -> KEYS.get(0).member("a", address));
    }
  }

  @Test
  void theLargestRosterFitsAKeyFile() {
    Member longest = KEYS.get(0).member("n".repeat(32), "255.255.255.255:7443");
    String text = RosterText.format(4096, Collections.nCopies(Roster.MAX_MEMBERS, longest.entry));
    assertTrue(text.length() <= 1 << 20);
  }

  @Test
  void aKeyWithoutItsOwnProofIsRefused() {
    String signedKey =
        Base64.getEncoder()
            .encodeToString(KEYS.get(4).secret().sign(MEMBERS.get(4).entry.key.bytes()).bytes());
    for (String proof : List.of(word(5, 3), signedKey, "wA" + "A".repeat(126), "?")) {
      unreadable(
          "line 7: the key of w4 has no valid proof of possession",
          TEXT.replace(word(4, 3), proof).replace(word(8, 3), proof));
    }
    unreadable("line 4: the key is not", TEXT.replace(word(1, 2), "wA" + "A".repeat(62)));
  }

  @Test
  void damagedFilesAreRefused() {
    for (int length = 0; length < TEXT.length() - 1; length += length < 40 ? 1 : 7) {
      unreadable("found", TEXT.substring(0, length));
    }
    unreadable("cut short", TEXT.replace("\nend\n", "\n"));
    unreadable("line 14: found text after 'end'", TEXT + TEXT);
    unreadable("in format v2", TEXT.replace("roster v1", "roster v2"));
    unreadable("line 4: expected 'threshold N'", "\n\n" + TEXT.replace("threshold 3", "threshold"));
    unreadable("not 11", TEXT.replace("threshold 3", "threshold 11"));
    unreadable("line 3: expected 'member", TEXT.replace("threshold 3", "threshold 3\nthreshold 2"));
    unreadable("again", TEXT.replace(MEMBERS.get(2).entry.toText(), MEMBERS.get(1).entry.toText()));
    unreadable("1 MiB", TEXT + "#".repeat(1 << 20));
  }

  @Test
  void editorsChangeNothing() throws KeyFormatException {
    String edited =
        "\ufeff# ours\n\n" + TEXT.replace(" ", " \t").replace("\n", " # note\r\n  ").strip();
    for (Charset charset : List.of(UTF_8, UTF_16, UTF_16LE)) {
      Roster read = (Roster) KeyFiles.parseVerifyingKey(edited.getBytes(charset));
      assertEquals(ROSTER, read);
      assertEquals(MEMBERS, read.members());
    }
  }

  @Test
  void onlyTheRostersOwnFileHasAddresses() throws IOException {
    ROSTER.write(dir.resolve("full"));
    KeyFiles.write(ROSTER, dir.resolve("public"));
    assertEquals(MEMBERS, Roster.read(dir.resolve("full")).members());
    assertEquals(ROSTER, KeyFiles.readVerifyingKey(dir.resolve("public")));
    assertFalse(Files.readString(dir.resolve("public")).contains("host:"));
  }

  @Test
  void aServerListsARosterThatVerifiesItsSignatures() throws Exception {
    Sealer group =
        Sealer.of(ROSTER, data -> CompletableFuture.completedFuture(seal(data, 0, 4, 9)));
    InetSocketAddress loopback = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    try (SplicesigServer server = SplicesigServer.start(loopback, group)) {
      SplicesigClient client = SplicesigClient.at("127.0.0.1:" + server.address().getPort());
      Roster listed = (Roster) client.keys().get(0).trusted().key();
      assertEquals(ROSTER.withoutAddresses().members(), listed.members());
      try (Signer signer = client.signer()) {
        Message message = Message.of("hello");
        byte[] signature = signer.sign(message).get();
        new StandaloneVerifier(new TrustStore().add("g", listed)).verify("g", message, signature);
      }
    }
  }

  @Test
  void eachKindOfFileIsNamedWhenAnotherIsWanted() throws IOException {
    Path roster = dir.resolve("r");
    Path member = dir.resolve("m");
    Path secret = dir.resolve("s");
    Path pem = dir.resolve("p");
    ROSTER.write(roster);
    MEMBERS.get(1).write(member);
    KEYS.get(1).write(secret);
    KeyFiles.write(SigningKey.generate(), pem);
    assertEquals(MEMBERS.get(1), Member.read(member));
    assertEquals(1, ROSTER.indexOf(WitnessKey.read(secret, () -> null)));
    Class<KeyFormatException> bad = KeyFormatException.class;
    refused(bad, "roster, not a private key", () -> KeyFiles.readSigningKey(roster));
    refused(bad, "witness's secret key", () -> KeyFiles.readSigningKey(secret));
    refused(bad, "witness's secret key", () -> KeyFiles.readVerifyingKey(secret));
    refused(bad, ".member file", () -> KeyFiles.readVerifyingKey(member));
    refused(bad, ".member file, not a witness roster", () -> Roster.read(member));
    refused(bad, "secret key, not a witness's .member", () -> Member.read(secret));
    refused(bad, "roster, not a witness's secret", () -> WitnessKey.read(roster, () -> null));
    refused(bad, "PEM file, not a witness's secret", () -> WitnessKey.read(pem, () -> null));
  }
}
