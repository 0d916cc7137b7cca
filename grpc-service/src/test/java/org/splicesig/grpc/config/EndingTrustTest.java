package org.splicesig.grpc.config;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.protobuf.ByteString;
import io.grpc.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.keys.SigningKey;

/** What an operator does in an emergency takes effect, whatever else is wrong or going on. */
class EndingTrustTest extends Installation {
  private static final String SIGNERS = "signers: signers\n";
  private static final String TWO_CLIENTS =
      """
      clients:
        a: {tokens: [{file: a.token}], keys: "*", contexts: "*"}
        b: {tokens: [{file: b.token}], keys: "*", contexts: "*"}
      """;

  private final SigningKey other = SigningKey.generate();
  private final ByteString byOther = signedBy(other);
  private SigningKey key;

  @BeforeEach
  void install() throws IOException {
    key = newKey("a.key");
    write("a.token", "a".repeat(32));
    write("b.token", "b".repeat(32));
    publish(other, "signers/alice/alice.pub");
  }

  private String verdict(String signer) {
    return outcome(verify(signer, byOther));
  }

  private static String without(String client) {
    return TWO_CLIENTS.replaceFirst("  " + client + ": .*\n", "");
  }

  @Test
  void aTokenWhoseFileIsDeletedIsDead() throws IOException {
    start(KEY + TWO_CLIENTS);
    Files.delete(dir.resolve("a.token"));
    settle();
    assertFails(Status.Code.UNAUTHENTICATED, bearing("a"));
    sign(bearing("b"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"grace: 1s", "grace: soon", "unknown: 1", "signers: nowhere", "<<: {}"})
  void aClientIsRemovedWhateverElseTheEditHolds(String edit) throws IOException {
    start(KEY + TWO_CLIENTS);
    configure(KEY + without("a") + edit);
    settle();
    assertFails(Status.Code.UNAUTHENTICATED, bearing("a"));
    sign(bearing("b"));
    assertEquals(1, timesLogged("faults left"));
  }

  @Test
  void aTokenThatTwoClientsShareIsNobodys() throws IOException {
    start(KEY + TWO_CLIENTS);
    write("b.token", "a".repeat(32));
    settle();
    assertFails(Status.Code.UNAUTHENTICATED, bearing("a"));
  }

  @Test
  void addingClientsShutsOutEverybodyElseAtOnce() throws IOException {
    start(KEY);
    configure(KEY + TWO_CLIENTS);
    settle();
    assertFails(Status.Code.UNAUTHENTICATED, channel);
    configure(KEY + TWO_CLIENTS.replace("clients", "client"));
    settle();
    assertFails(Status.Code.UNAUTHENTICATED, channel);
  }

  @Test
  void aMainFileThatIsNotYamlStandsWhileTheFilesThatItNamedApply() throws IOException {
    start(KEY + SIGNERS + TWO_CLIENTS);
    channel = bearing("b");
    configure("keys: {");
    write("signers/alice/alice.pub.yaml", "revoked: true");
    SigningKey next = newKey("a.key");
    settle();
    assertEquals("key-revoked", verdict("alice"));
    assertEquals(id(next), activeKey());
    assertEquals(1, timesLogged("last settings stand"));
    Files.delete(dir.resolve("b.token"));
    settle();
    assertFails(Status.Code.UNAUTHENTICATED, channel);
  }

  @ParameterizedTest
  @CsvSource({
    "alice.pub.yaml, 'revoked: true\nreason: stolen'",
    "alice.pub.yaml, ''",
    "alice.yaml, 'not_after: 2020-01-01'",
    "alice.pub.yaml.txt, 'revoked: true'",
    "revoked.yaml, 'revoked: true'"
  })
  void termsThatCannotBeReadSuspendTheKeyUnderEveryName(String file, String terms)
      throws IOException {
    publish(other, "signers/bob/same.pub");
    publish(key, "signers/bob/own.pub");
    start(KEY + SIGNERS);
    ByteString own = sign(channel);
    Path broken = write("signers/alice/" + file, terms);
    settle();
    assertEquals(List.of("undecided", "undecided"), List.of(verdict("alice"), verdict("bob")));
    assertEquals("valid", outcome(verify("bob", own)));
    assertEquals(2, timesLogged("no longer trusted"));
    assertThrows(IOException.class, onFreePort(dir.resolve("s.yaml"), false)::start);

    Files.delete(broken);
    settle();
    assertEquals("valid", verdict("alice"));
  }

  @Test
  void termsThatComeBeforeTheirKeyHoldUpNoOther() throws IOException {
    start(KEY + SIGNERS);
    write("signers/alice/2031.pub.yaml", "not_before: 2031-01-01");
    settle();
    assertEquals("valid", verdict("alice"));
  }

  @Test
  void losingARevokedKeysFileRevivesItNowhere() throws IOException {
    publish(other, "signers/bob/same.pub");
    publish(key, "signers/alice/sound.pub");
    start(KEY + SIGNERS);
    write("signers/alice/alice.pub.yaml", "revoked: true");
    Files.delete(dir.resolve("signers/alice/alice.pub"));
    for (int reloads = 0; reloads < 2; reloads++) {
      assertThrows(IOException.class, reloader::reload);
      assertEquals(List.of("undecided", "undecided"), List.of(verdict("alice"), verdict("bob")));
      assertEquals("valid", outcome(verify("alice", sign(channel))));
    }
  }

  @Test
  void losingTheDirectoryOfSignersLiftsNoRevocation() throws IOException {
    publish(key, "signers/default/a.pub");
    write("signers/default/a.pub.yaml", "revoked: true");
    start(KEY + SIGNERS);
    configure(KEY + "signer: signers");
    settle();
    assertTrue(trySign(channel).hasError());
    configure(KEY + SIGNERS);
    Files.move(dir.resolve("signers"), dir.resolve("unmounted"));
    settle();
    assertTrue(trySign(channel).hasError());
    assertEquals("undecided", verdict("alice"));
  }

  @Test
  void termsThatGoMissingBesideAnyFaultStillApply() throws IOException {
    publish(key, "signers/default/a.pub");
    Path terms = write("signers/default/a.pub.yaml", "revoked: true");
    String keys = "keys:\n  default: {file: a.key}\n";
    start(keys + SIGNERS);
    for (int reloads = 0; reloads < 2; reloads++) {
      configure(keys + "  " + SIGNERS + "#".repeat(reloads));
      settle();
      assertTrue(trySign(channel).hasError());
      assertEquals("undecided", verdict("alice"));
    }
    configure(keys + SIGNERS);
    Path misplaced = Files.move(terms, dir.resolve("signers/a.pub.yaml"));
    settle();
    assertTrue(trySign(channel).hasError());

    Files.delete(misplaced);
    settle();
    sign(channel);
    assertEquals(1, timesLogged("no longer revoked"));
  }

  @Test
  void termsInPlaceOfASignersFolderSuspendItsKeys() throws IOException {
    start(KEY + SIGNERS);
    write("signers/alice.yaml", "revoked: true");
    settle();
    assertEquals("undecided", verdict("alice"));
  }

  @Test
  void anEmptiedMainFileGrantsNothing() throws IOException {
    start(KEY + TWO_CLIENTS);
    configure("# " + KEY);
    settle();
    assertFails(Status.Code.UNAUTHENTICATED, bearing("a"));
  }

  @Test
  void aTokenDiesWhileTheServerIsDraining() throws Exception {
    start(KEY + TWO_CLIENTS + "drain_delay: 1h");
    Thread stopping = new Thread(reloader::close);
    stopping.start();
    while (stopping.getState() != Thread.State.TIMED_WAITING) {
      Thread.onSpinWait();
    }
    Files.delete(dir.resolve("a.token"));
    settle();
    assertFails(Status.Code.UNAUTHENTICATED, bearing("a"));
    stopping.interrupt();
    stopping.join();
  }

  @Test
  void filesThatNeverStopChangingDelayNothingForLong() throws IOException {
    start(KEY + SIGNERS + TWO_CLIENTS);
    write("signers/alice/alice.pub.yaml", "revoked: true");
    configure(KEY + SIGNERS + without("a"));
    for (int look = 0; look < 3; look++) {
      publish(key, "signers/new" + look + "/a.pub");
      reloader.poll();
    }
    assertFails(Status.Code.UNAUTHENTICATED, bearing("a"));
    channel = bearing("b");
    assertEquals("key-revoked", verdict("alice"));
  }

  @Test
  void termsBesideARetiredKeyApplyUnderEveryName() throws IOException {
    publish(other, "old.pub");
    start(SIGNERS + "keys: {default: {file: a.key, retired: old.pub}}");
    assertEquals("valid", verdict("default"));
    write("old.pub.yaml", "not_after: 2020-01-01");
    settle();
    assertEquals(
        List.of("key-not-valid-then", "valid"), List.of(verdict("default"), verdict("alice")));
    write("old.pub.yaml", "revoked: true");
    settle();
    assertEquals(
        List.of("key-revoked", "key-revoked"), List.of(verdict("default"), verdict("alice")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.key.yaml", "a.pub.yaml", "a.yaml", "signers/alice/copy.pub.yaml"})
  void aRevocationStopsASigningKey(String terms) throws IOException {
    publish(key, "a.pub");
    publish(key, "signers/alice/copy.pub");
    start(KEY + SIGNERS);
    ByteString signature = sign(channel);
    write(terms, "revoked: true");
    settle();
    assertTrue(trySign(channel).hasError());
    assertEquals("key-revoked", outcome(verify("default", signature)));
    assertEquals("key-revoked", outcome(verify("alice", signature)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"keys: {default: {file: b.key}}", "keys: {other: {file: b.key}}"})
  void aKeyThatNoFileListsIsNotTrusted(String keys) throws IOException {
    newKey("b.key");
    start(KEY);
    ByteString signature = sign(channel);
    assertEquals("valid", outcome(verify("default", signature)));
    configure(keys);
    settle();
    assertEquals("unknown-key", outcome(verify("default", signature)));
    assertEquals(1, timesLogged(key.publicKey() + " is no longer trusted for default"));
  }

  @Test
  void anAuthorityIsDroppedWhenItExpires() throws Exception {
    Identity server = Identity.valid();
    write("tls.pem", server.certificatePem() + server.pkcs8());
    write("ca.pem", Identity.of("EC", -1, 2).certificatePem());
    start(KEY + TWO_CLIENTS + "tls: {certificate: tls.pem, key: tls.pem, client_ca: ca.pem}");
    time.advance(Duration.ofDays(3));
    settle();
    assertEquals(1, timesLogged("every authority in it has expired"));
  }

  @Test
  void aLinkHasTheTermsOfItsTarget() throws IOException {
    publish(other, "store/2029.pub");
    Files.delete(dir.resolve("signers/alice/alice.pub"));
    Files.createSymbolicLink(dir.resolve("signers/alice/alice.pub"), dir.resolve("store/2029.pub"));
    Files.createSymbolicLink(dir.resolve("old.pub"), Path.of("store/2029.pub"));
    start(SIGNERS + "keys: {default: {file: a.key, retired: old.pub}}");
    write("store/2029.pub.yaml", "not_after: 2020-01-01");
    settle();
    assertEquals("key-not-valid-then", verdict("alice"));
    assertEquals("key-not-valid-then", verdict("default"));
  }

  @ParameterizedTest
  @CsvSource({"'', undecided", "'  revoked: true', key-revoked", "'other: program', valid"})
  void aFileWithTheKeysShortNameCountsIfItMayBeTerms(String content, String outcome)
      throws IOException {
    publish(other, "old.pub");
    start("keys: {default: {file: a.key, retired: old.pub}}");
    write("old.yaml", content);
    settle();
    assertEquals(outcome, verdict("default"));
  }
}
