package org.splicesig.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.keys.KeyFiles;

/** What the files that verify is given make it trust. */
class TrustedKeysTest extends CommandFixture {
  private String file;

  @BeforeEach
  void signAFile() throws IOException {
    file = write("a", "text");
    sign(file).exits(0);
  }

  @ParameterizedTest
  @CsvSource({
    "k.pub.yaml, revoked: true, key-revoked",
    "k.pub.yml, revoked: true, key-revoked",
    "k.pub.yaml, not_after: 2001-01-01, key-not-valid-then",
    "k.pub.yaml, not_before: 2999-01-01, key-not-valid-then"
  })
  void termsHoldHoweverElseTheKeyIsGiven(String name, String terms, String reason)
      throws IOException {
    write(name, terms);
    String copy = write("copy.pub", read("k.pub"));
    write("copy.pub.yaml", "revoked: false");
    String link = Files.createSymbolicLink(dir.resolve("current.pub"), Path.of("k.pub")).toString();
    verify(file).exits(1).prints(reason);
    verifyLines("a\n", signLines("a\n")).exits(1).prints(reason);
    verify("--key", copy, "--key", key, file).exits(1).prints(reason);
    run("verify", "--key", copy, "--key", pub, file).exits(1).prints(reason);
    run("verify", "--key", link, file).exits(1).prints(reason);
    run("verify", "--key", key, file).exits(1).prints(reason);
  }

  @Test
  void termsBesideALinkInTheMiddleHold() throws IOException {
    Files.createSymbolicLink(dir.resolve("2030.pub"), Path.of("k.pub"));
    Path current = Files.createSymbolicLink(dir.resolve("current.pub"), Path.of("2030.pub"));
    run("verify", "--key", current.toString(), file).exits(0);
    write("2030.pub.yaml", "revoked: true");
    run("verify", "--key", current.toString(), file).exits(1).prints("key-revoked");
  }

  @Test
  void termsBindOnlyTheirOwnKey() throws IOException {
    write("k.pub.yaml", "not_before: 2001-01-01\nnot_after: 2999-01-01\nrevoked: false\n");
    run("keygen", "--out", path("old")).exits(0);
    write("old.pub.yaml", "revoked: true");
    verify("--key", path("old.pub"), file).exits(0);
    run("verify", "--key", write("old.pem", read("k.pub")), file).exits(0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"revoked: true\nreason: stolen", "revokd: true", "revoked: [", "revoked"})
  void termsThatCannotBeReadGiveNoVerdict(String terms) throws IOException {
    write("k.pub.yaml", terms);
    assertEquals("", verify(file).fails("k.pub.yaml").warns("not trusted until").out());
  }

  @Test
  void termsThatAreALinkToNothingGiveNoVerdict() throws IOException {
    Files.createSymbolicLink(dir.resolve("k.pub.yaml"), Path.of("unmounted"));
    verify(file).fails("k.pub.yaml");
  }

  @Test
  void aPublishedMatrixKeyVerifiesButAllowsNoForgery() throws IOException {
    byte[] point = Arrays.copyOfRange(KeyFiles.readVerifyingKey(Path.of(pub)).encoded(), 12, 44);
    String published = Base64.getEncoder().withoutPadding().encodeToString(point);
    run("verify", "--key", write("public", "ed25519:a_1 " + published), file).exits(0);

    String asSeed = write("seed", "ed25519 a_1 " + published);
    String forged = write("forged", "anything");
    run("sign", "--key", asSeed, forged).exits(0);
    run("verify", "--key", asSeed, forged).fails("ed25519:ID BASE64");
    run("verify", "--key", path("public"), forged).exits(1).prints("unknown-key");
  }
}
