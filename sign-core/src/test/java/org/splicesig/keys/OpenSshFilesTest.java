package org.splicesig.keys;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.keys.KeyAssertions.assertPrivate;
import static org.splicesig.keys.KeyAssertions.assertPublic;
import static org.splicesig.keys.KeyAssertions.assertRefused;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OpenSshFilesTest {
  private Programs shell;

  @BeforeEach
  void start(@TempDir Path directory) {
    shell = new Programs(directory);
  }

  @ParameterizedTest
  @CsvSource({"ed25519, ed25519", "p256, ecdsa", "p384, ecdsa -b 384", "rsa-2048, rsa -b 2048"})
  void privateAndPublicFiles(String algorithm, String type) throws Exception {
    String line = generate("id", type);
    VerifyingKey key = KeyFiles.parseVerifyingKey(line.getBytes(UTF_8));
    assertEquals(algorithm, key.algorithm());
    assertPrivate(key, shell.read("id"));
    assertPublic(key, shell.run("ssh-keygen -e -f id.pub"));
    if (!algorithm.equals("ed25519")) {
      assertPublic(key, shell.run("ssh-keygen -e -m PKCS8 -f id.pub"));
    }
  }

  @Test
  void linesFromAuthorizedKeysAndKnownHosts() throws Exception {
    String line = generate("id", "ed25519");
    String other = generate("other", "ed25519").strip();
    VerifyingKey key = KeyFiles.parseVerifyingKey(line.getBytes(UTF_8));
    for (String before :
        List.of(
            "restrict,from=\"10.0.0.1\" ",
            "command=\"echo \\\" " + other + " \\\"\",no-pty\t",
            "example.org,192.0.2.1 ",
            "# " + other + "\n\n")) {
      assertPublic(key, (before + line).getBytes(UTF_8));
    }
    assertRefused("several different keys", line + other);
    assertRefused("revoked", "@revoked * " + line);
    assertRefused("damaged", line.substring(0, 60));
  }

  @Test
  void rfc4716HeadersMayContinue() throws Exception {
    VerifyingKey key = KeyFiles.parseVerifyingKey(generate("id", "ed25519").getBytes(UTF_8));
    String block = new String(shell.run("ssh-keygen -e -f id.pub"), UTF_8);
    assertPublic(
        key, block.replace("Comment:", "Subject: a \\\nb \\\nc\nComment:").getBytes(UTF_8));
  }

  @Test
  void aPrivateKeyUnderAnotherPublicKeyIsRefused() throws Exception {
    byte[] own = Base64.getDecoder().decode(generate("id", "ed25519").substring(12, 80));
    byte[] other = Base64.getDecoder().decode(generate("other", "ed25519").substring(12, 80));
    String pem = new String(shell.read("id"), UTF_8);
    byte[] container = Base64.getMimeDecoder().decode(pem.replaceAll("-----.*-----", ""));
    assertArrayEquals(own, Arrays.copyOfRange(container, 43, 43 + own.length));
    System.arraycopy(other, 0, container, 43, other.length);
    String body = "\n" + Base64.getEncoder().encodeToString(container) + "\n";
    assertRefused("does not match", pem.replaceFirst("(?s)\n[^-]*\n", body));
  }

  @Test
  void theRestIsNamed() throws Exception {
    assertRefused("P-521", generate("big", "ecdsa -b 521"));
    assertRefused("P-521", shell.read("big"));

    generate("id", "ed25519");
    shell.run("ssh-keygen -s big -I a id.pub");
    assertRefused("OpenSSH certificate", shell.read("id-cert.pub"));
    shell.run("ssh-keygen -Y sign -n file -f id id.pub");
    assertRefused("SSH signature", shell.read("id.pub.sig"));

    Path askpass = shell.write("askpass", "#!/bin/sh\ncat in.txt\n".getBytes(UTF_8));
    assertTrue(askpass.toFile().setExecutable(true));
    shell.run("ssh-keygen -t ed25519 -a 1 -f locked");
    assertRefused("ssh-keygen -p", shell.read("locked"));
  }

  private String generate(String file, String type) throws Exception {
    shell.run("ssh-keygen -N '' -C me@example.org -f " + file + " -t " + type);
    return new String(shell.read(file + ".pub"), UTF_8);
  }
}
