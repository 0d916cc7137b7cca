package org.splicesig.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.splicesig.cosign.Member;
import org.splicesig.cosign.Roster;
import org.splicesig.cosign.Witness;
import org.splicesig.cosign.WitnessGroup;
import org.splicesig.cosign.WitnessKey;
import org.splicesig.service.SplicesigServer;

/** Timestamps and witnessed signatures, from a real group of two. */
class TimestampTest extends CommandFixture {
  @TempDir static Path groupDir;
  private static Witness witness;
  private static WitnessGroup group;
  private static SplicesigServer leader;
  private static String roster;

  @BeforeAll
  static void start() throws IOException {
    WitnessKey authority = WitnessKey.generate();
    WitnessKey second = WitnessKey.generate();
    Member first = authority.member("ada", null);
    Roster unplaced = Roster.of(2, List.of(first, second.member("bob", null)));
    Witness.createJournal(unplaced, groupDir.resolve("journal"));
    witness =
        Witness.builder(unplaced, second, groupDir.resolve("journal"))
            .listen("127.0.0.1:0")
            .start();
    Member placed = second.member("bob", "127.0.0.1:" + witness.address().getPort());
    group = WitnessGroup.builder(Roster.of(2, List.of(first, placed)), authority).build();
    leader =
        SplicesigServer.start(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), group);
    unplaced.write(groupDir.resolve("roster"));
    roster = groupDir.resolve("roster").toString();
  }

  @AfterAll
  static void stop() {
    leader.close();
    group.close();
    witness.close();
  }

  private Result remote(String command, String... args) {
    return run(join(args, command, "--server", "127.0.0.1:" + leader.address().getPort()));
  }

  private Result check(String... args) {
    return run(join(args, "verify", "--key", roster));
  }

  @Test
  void aReceiptSaysWhenAndWho() throws IOException {
    String a = write("a", "one\n");
    String b = write("b", "two\n");
    remote("timestamp", a, b).exits(0).prints("Wrote 2 .stamp files");
    Result text = check("--timestamp", a, b, a + ".stamp").exits(0).warns("took 1 .stamp file");
    text.prints(a + ": timestamped at ").prints("witnessed by 2 of 2: ada, bob");
    text.prints("2 valid, 0 rejected (1 public-key check)");
    assertFalse(text.out().contains("signed"), text.out());

    write("b", "two\r\n");
    Result result = check("--timestamp", "--json", a, b).exits(1).warns("LF to CRLF");
    JsonNode witnessed = result.json().get("witnessed");
    assertEquals(1, witnessed.size());
    assertEquals("[\"ada\",\"bob\"]", witnessed.get(0).get("witnesses").toString());

    JsonNode claims = run("inspect", "--json", a + ".stamp").exits(0).json().at("/signatures/0");
    assertEquals("timestamp receipt", claims.get("type").asText());
    assertEquals(witnessed.get(0).get("time"), claims.get("signed_at"));
    run("inspect", a + ".stamp").exits(0).prints("stamp tree size:   2");
  }

  @Test
  void theSigningServicesTokenIsNotSent() throws IOException {
    // The leader would refuse this token, and accepts the one that is found in its absence.
    environment.put("SPLICESIG_TOKEN", "meant-for-the-signing-service");
    remote("sign", write("a", "one")).fails("the token is wrong");
    remote("timestamp", path("a")).exits(0);
    pipe("named-for-this-server");
    remote("timestamp", "--token-file", "-", write("b", "two")).fails("the token is wrong");
  }

  @Test
  void aWitnessIsNotSentItEither() throws IOException {
    environment.put("SPLICESIG_TOKEN", "meant-for-the-signing-service");
    String address = "127.0.0.1:" + witness.address().getPort();
    // A wrong token would have been refused before the key's name was looked at.
    run("timestamp", "--server", address, "--key", "any", write("a", "one"))
        .fails("a witness has no named keys");
  }

  @Test
  void aReceiptAndASignatureNeverPassForEachOther() throws IOException {
    String a = write("a", "text");
    remote("timestamp", a).exits(0).prints("Wrote " + a + ".stamp");
    String first = Files.readString(Path.of(a + ".stamp"));
    remote("timestamp", a).fails("a later receipt would prove less");
    assertEquals(first, Files.readString(Path.of(a + ".stamp")));
    remote("timestamp", "--replace", a).exits(0);
    assertNotEquals(first, Files.readString(Path.of(a + ".stamp")));
    check(a).fails("There is only a .stamp file");
    Files.move(Path.of(a + ".stamp"), Path.of(a + ".sig"));
    check(a).fails("is a timestamp receipt, not a signature").warns("--timestamp");
    check("--lines", a, "--signatures", a + ".sig").exits(1).prints("malformed");

    remote("sign", a).fails("was kept");
    remote("sign", "--replace", a).exits(0);
    check(a).exits(0).prints(a + ": signed at ").prints("witnessed by 2 of 2: ada, bob");
    check("--timestamp", a).fails("cannot read the receipt");
    check("--timestamp", "--signature", a + ".sig", a).fails("is a signature, not a timestamp");
  }

  @Test
  void aStampedSignatureKeepsItsProofOfTime() throws IOException {
    String a = write("a", "text");
    remote("sign", a).exits(0);
    remote("sign", a).exits(0);
    remote("timestamp", a + ".sig", a + ".sig").exits(0);
    remote("sign", a).fails("a.sig.stamp holds only for it");
    check("--timestamp", a + ".sig").exits(0);
  }

  @Test
  void standardInputAndUnreadableFiles() throws IOException {
    pipe("piped");
    String receipt = remote("timestamp", "-").exits(0).out();
    pipe("piped");
    check("--timestamp", "--signature", write("r", receipt), "-").exits(0);
    pipe("piped");
    check("--timestamp", "--signature", write("r", receipt.substring(0, 100)), "-")
        .exits(1)
        .prints("(malformed): the receipt is damaged");

    JsonNode json = remote("timestamp", "--json", path("absent"), write("a", "")).exits(2).json();
    assertEquals(read("a.stamp").strip(), json.at("/receipts/0/receipt").asText());
    assertEquals(1, json.get("timestamped").asInt());
    assertEquals(path("absent"), json.at("/errors/0/file").asText());
  }

  @Test
  void mistakesAreNamed() throws IOException {
    String a = write("a", "text");
    run("timestamp", a).fails("no server was given");
    remote("timestamp").fails("no input was given");
    remote("timestamp", "--key", "other", a).fails("no such key");

    verify("--timestamp", a).fails("only a witness group gives timestamps");
    remote("verify", "--timestamp", a).fails("--timestamp cannot be combined with --server");
    check("--timestamp", "--context", "c", a).fails("cannot be combined with --context");
    check("--timestamp", "--lines", a).fails("cannot be combined with --lines");
  }

  @Test
  void witnessesAreNamedOnlyFromSealsThatWereChecked() throws IOException {
    String a = write("a", "one");
    String b = write("b", "two");
    remote("timestamp", a).exits(0);
    remote("timestamp", b).exits(0);
    check("--timestamp", a, b).exits(0).prints("(2 public-key checks)");
    Result deferred = check("--timestamp", "--policy", "deferred", a, b).exits(0);
    deferred.prints("(1 public-key check)").prints(", vouched for by a later seal\n" + b);
    JsonNode json = check("--timestamp", "--policy", "deferred", "--json", a, b).json();
    assertEquals(0, json.at("/witnessed/0/witnesses").size());
    assertEquals(2, json.at("/witnessed/1/witnesses").size());
  }

  @Test
  void aRosterHasTermsAsAKeyDoes() throws IOException {
    String a = write("a", "one");
    remote("timestamp", a).exits(0);
    remote("sign", a).exits(0);
    pub = write("copy.roster", Files.readString(Path.of(roster)));
    write("copy.roster.yaml", "not_after: 2001-01-01");
    verify("--timestamp", a).exits(1).prints("(key-not-valid-then)");
    write("copy.roster.yaml", "revoked: true");
    verify(a).exits(1).prints("(key-revoked)");
    Result receipt = verify("--key", roster, "--timestamp", a).exits(1).prints("(key-revoked)");
    assertFalse(receipt.out().contains("witnessed"), receipt.out());
  }
}
