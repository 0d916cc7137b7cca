package org.splicesig.internal.keyfile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.KeyFormatException;

/** The fuzz target for key files. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class KeyFuzzTest {
  /** The last three are wrapped here, as base64 or a cipher would hide their structure. */
  enum Form {
    DER,
    TEXT,
    SSH_PUBLIC,
    SSH_PRIVATE,
    DECRYPTED
  }

  /** The real budget would let one input take seconds. */
  private static final int ROUNDS = 1000;

  private final KeySeeds seeds;
  private byte[] lastChecked = {};

  KeyFuzzTest() throws IOException {
    seeds = new KeySeeds();
  }

  List<byte[]> seeds(Form form) throws IOException {
    return switch (form) {
      case DER -> seeds.der();
      case TEXT -> seeds.text();
      case SSH_PUBLIC -> seeds.sshPublic();
      case SSH_PRIVATE -> seeds.sshPrivate();
      case DECRYPTED -> seeds.pkcs8();
    };
  }

  boolean accepts(Form form, byte[] input) throws IOException {
    byte[] file =
        switch (form) {
          case DER, TEXT -> input;
          case SSH_PUBLIC -> ("ssh-rsa " + KeySeeds.base64(input)).getBytes(UTF_8);
          case SSH_PRIVATE -> KeySeeds.pem("OPENSSH PRIVATE KEY", "", input).getBytes(UTF_8);
          case DECRYPTED -> KeySeeds.encrypted(input);
        };
    FoundKey key;
    try {
      key = KeyReader.read(file, KeySeeds.PASSPHRASE::toCharArray, new KdfBudget(ROUNDS));
    } catch (KeyFormatException e) {
      assertTrue(e.getMessage().matches("[ -~]+(\n[ -~]+)?"), e.getMessage());
      assertNull(e.getCause());
      return false;
    }
    assertSurvivesWriting(key);
    return true;
  }

  private void assertSurvivesWriting(FoundKey key) throws IOException {
    byte[] spki = key.publicHalf().spki();
    byte[] written =
        key.privateHalf() == null
            ? KeyWriter.publicPem(spki)
            : KeyWriter.privatePem(key.privateHalf().pkcs8());
    // Most mutations leave the key as it was, and validating one is slow.
    if (!Arrays.equals(written, lastChecked)) {
      assertArrayEquals(spki, KeyFiles.parseVerifyingKey(written).encoded());
      lastChecked = written;
    }
  }

  @ParameterizedTest
  @EnumSource
  void everySeedIsAccepted(Form form) throws Exception {
    for (byte[] seed : seeds(form)) {
      assertTrue(accepts(form, seed), () -> HexFormat.of().formatHex(seed));
    }
  }
}
