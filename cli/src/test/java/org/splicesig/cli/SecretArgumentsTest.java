package org.splicesig.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A secret that is pasted in place of a file's name is never printed. */
class SecretArgumentsTest extends CommandFixture {
  private static final String SEED = "YJDBA9Xnr2sVqXD9Vj7XVUnmFZcZrlw8Md7kMW+3XA1";
  private static final String PORT = "127.0.0.1:" + Replica.freePort();

  private static void assertHidden(String secret, Result result) {
    String shown = result.exits(2).out() + result.err();
    for (int at = 0; at + 12 <= secret.length(); at++) {
      assertFalse(shown.contains(secret.substring(at, at + 12)), shown);
    }
  }

  /** Returns commands with the text wherever a file, an option or a command could be. */
  private List<String[]> commands(String text) throws IOException {
    String file = write("a", "text");
    return List.of(
        new String[] {"sign", "--key", text, file},
        new String[] {"sign", "--key=" + text, file},
        new String[] {"sign", "--kye=" + text, file},
        new String[] {"sign", "--key", key, "--json", text},
        new String[] {"sign", "--key", key, "--json", "--", text},
        new String[] {"sign", "--key", key, "--mode", text, file},
        new String[] {"sign", "--server", PORT, "--token-file", text, file},
        new String[] {"sign", "--server", PORT, "--cert", file, "--cert-key", text, file},
        new String[] {"verify", "--key", text, file},
        new String[] {"verify", "--key", pub, "--json", "--signature", text, file},
        new String[] {"inspect", file, text},
        new String[] {"witness", "log", text},
        new String[] {"serve", "--check", "--config", text},
        new String[] {"replay", "--key", text},
        new String[] {text});
  }

  @Test
  void theTextOfAKeyIsRefusedAsSuch() throws IOException {
    run("witness", "keygen", "--name", "w", "--out", path("w")).exits(0);
    String jwk = "{\"kty\":\"OKP\",\"d\":\"" + SEED + "\"}";
    for (String text : List.of(read("k.key"), read("w.key"), jwk, "ed25519 a_1 " + SEED)) {
      for (String[] command : commands(text)) {
        assertHidden(text, run(command).fails("is the text of a key"));
      }
    }
    run("sign", "--server", PORT, "--key", read("k.key"), "-").fails("argument 5 is the text");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        SEED,
        "/" + SEED + "//" + SEED + "==",
        "-" + SEED,
        "-h" + SEED,
        "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
        "123e4567-e89b-12d3-a456-426614174000",
        "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhIn0." + SEED,
        SEED + "\n" + SEED + "\nAb3=\n"
      })
  void aBareSecretIsNamedByItsPlace(String secret) throws IOException {
    for (String[] command : commands(secret)) {
      Result result = run(command);
      // With -h in front, picocli may take it as a request for help.
      assertHidden(secret, new Result(2, result.out(), result.err()));
    }
    sign("--", secret).fails("cannot read <argument 5>: no such file");
  }

  @Test
  void aKeyThatTheShellSplitOrMangledIsHiddenToo() throws IOException {
    String body = read("k.key").lines().toList().get(1);
    assertHidden(body, run(join(read("k.key").split("\\s+"), "sign", "--key")));
    assertHidden(SEED, run("sign", "--key", key, "ed25519", "a_1", SEED));
    String der = new String(Base64.getDecoder().decode(body), UTF_8) + "\ufffd";
    assertEquals(
        "splicesig: argument 3 is not text in this locale's encoding",
        run("sign", "--key", der, "-").exits(2).err().lines().findFirst().orElseThrow());
  }

  @Test
  void aTokenMayBeAnyText() {
    String token = "correct.horse!battery";
    assertHidden(token, run("sign", "--server", PORT, "--token-file", token, "-"));
  }

  @Test
  void ordinaryNamesAreStillShown() throws IOException {
    for (String name : List.of("Release-2030-01-31-linux-x86_64.tar.gz", path(SEED), "./" + SEED)) {
      sign(name).fails("cannot read " + name);
      run("sign", "--key", name, "-").fails("cannot read " + name);
    }
    sign("--context", "{\"kty\": 1}", write("BEGIN PRIVATE KEY", "")).exits(0);
  }
}
