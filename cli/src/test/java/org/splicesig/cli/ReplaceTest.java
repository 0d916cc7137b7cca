package org.splicesig.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.internal.io.PendingFile;

/** Signing writes over nothing that it could not make again. */
class ReplaceTest extends CommandFixture {
  private String file;

  @BeforeEach
  void writeMessage() throws IOException {
    file = write("a", "one\ntwo\n");
  }

  private void assertKeptUnlessReplaced(String why) throws IOException {
    String before = read("a.sig");
    assertEquals("", sign(file).fails(why).warns("a.sig already exists").warns("--replace").out());
    assertEquals(before, read("a.sig"));
    sign("--replace", file).exits(0);
    assertNotEquals(before, read("a.sig"));
    verify(file).exits(0);
  }

  @Test
  void anotherKeysSignature() throws IOException {
    String vendor = run("keygen", "--json", "--out", path("v")).json().get("key_id").asText();
    run("sign", "--key", path("v.key"), file).exits(0);
    assertKeptUnlessReplaced("by another key, " + vendor);
  }

  @Test
  void whateverIsNotOneSignature() throws IOException {
    for (String content :
        List.of(
            "-----BEGIN PGP SIGNATURE-----\n\niHUEABYKAB0WIQ==\n-----END PGP SIGNATURE-----\n",
            "-----BEGIN SSH SIGNATURE-----\nU1NIU0lHAAAAAQ==\n-----END SSH SIGNATURE-----\n",
            "\211\002\063\004\000",
            "",
            read("k.key"),
            signLines("one\ntwo\n"))) {
      write("a.sig", content);
      assertKeptUnlessReplaced("not one splicesig signature");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.sig.stamp", "a.sig.sig"})
  void itsOwnSignatureThatIsVouchedFor(String proof) throws IOException {
    sign(file).exits(0);
    write("a.stamp", "This is of the message, and holds whatever its signature.");
    sign(file).exits(0);
    assertKeptUnlessReplaced(write(proof, "proof") + " holds only for it");
  }

  @Test
  void aLinkThatLeadsNowhere() throws IOException {
    Path link = Files.createSymbolicLink(dir.resolve("a.sig"), dir.resolve("unmounted/a.sig"));
    sign(file).fails("was kept");
    assertTrue(Files.isSymbolicLink(link));
  }

  @Test
  void theOtherFilesAreStillSigned() throws IOException {
    write("a.sig", "theirs");
    String[] others = {write("b", "b"), write("c", "c")};
    JsonNode json = sign("--json", others[0], file, others[1], others[0]).exits(2).json();
    assertEquals(3, json.get("signed").asInt());
    assertEquals(file, json.at("/errors/0/file").asText());
    assertEquals("theirs", read("a.sig"));
    verify(others).exits(0);
  }

  @Test
  void aMessageThatIsNamedLikeASignature() throws IOException {
    sign(path("./a"), write("a.sig", "a message too")).fails("was kept");
    assertEquals("a message too", read("a.sig"));
    verify(path("a.sig")).exits(0);
  }

  @Test
  void aFileThatAppearsDuringTheWork() throws IOException {
    try (PendingFile outputFile = new PendingFile(dir.resolve("a.sig"))) {
      write("a.sig", "theirs");
      assertThrows(FileAlreadyExistsException.class, () -> outputFile.publish(false));
    }
    assertEquals("theirs", read("a.sig"));
  }
}
