package org.splicesig.keys;

import static java.math.BigInteger.ONE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.keys.KeyAssertions.assertMessage;
import static org.splicesig.keys.KeyAssertions.assertRefused;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DERBitString;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.DERSequence;
import org.bouncycastle.asn1.DERTaggedObject;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.internal.crypto.Der;

/** None of these may hang, exhaust memory or throw anything but {@link KeyFormatException}. */
class HostileFilesTest {
  private static final int MIB = 1 << 20;
  private static final DEROctetString SALT = new DEROctetString(new byte[16]);

  @Test
  void deepNesting() {
    byte[] indefinite = new byte[600_000];
    for (int i = 0; i < indefinite.length; i += 2) {
      indefinite[i] = 0x30;
      indefinite[i + 1] = (byte) 0x80;
    }
    ByteBuffer definite = ByteBuffer.allocate(600_000);
    while (definite.hasRemaining()) {
      definite.putShort((short) 0x3084).putInt(definite.remaining() - 4);
    }
    for (byte[] nested : List.of(indefinite, definite.array())) {
      assertRefused("damaged", nested);
      for (String oid : List.of("1.2.840.113549.1.1.1", "1.3.101.112", "2.16.840.1.101.3.4.3.17")) {
        AlgorithmIdentifier algorithm = new AlgorithmIdentifier(new ASN1ObjectIdentifier(oid));
        assertRefused(
            "damaged", Der.sequence(new ASN1Integer(0), algorithm, new DEROctetString(nested)));
      }
    }
    assertRefused("damaged", "{\"kty\":" + "[".repeat(MIB / 2));
    assertRefused("damaged", "{\"kty\":\"EC\",\"keys\":" + "[".repeat(MIB / 2));
  }

  @Test
  void giantLengthsAndNumbers() {
    assertRefused("more than 1 MiB", new byte[MIB + 1]);
    assertRefused("damaged", new byte[] {0x30, (byte) 0x84, 0x7f, -1, -1, -1});
    assertRefused("damaged", "ssh-rsa AAAAB3NzaC1yc2F/////");
    ASN1Integer giant = new ASN1Integer(ONE.shiftLeft(1_000_000).add(ONE));
    assertRefused("RSA-1000001", Der.sequence(giant, new ASN1Integer(3)));
    assertRefused("DSA-1000001", Der.sequence(giant, giant, giant, giant, giant, giant));
    assertRefused(
        "more than 8 times", KeyFiles.toPem(SigningKey.generate().publicKey()).repeat(5000));
  }

  @Test
  void certificatesWhoseHashCodesCollide() throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    file.write(certificate(sequence(new DEROctetString(new byte[128]))));
    for (int i = 0; i < 21_000; i++) {
      // A buffer's hash code weighs each byte 31 times as much as the one before.
      byte[] bytes = new byte[6];
      for (int at = 0, rest = i; at < 5; at++, rest /= 8) {
        bytes[at] += (byte) (31 * (rest % 8 - 4));
        bytes[at + 1] -= (byte) (rest % 8 - 4);
      }
      file.write(certificate(sequence(new DEROctetString(bytes))));
    }
    assertRefused("several different keys", file.toByteArray());
  }

  private static byte[] certificate(ASN1Encodable issuerAndKey) {
    ASN1Encodable none = sequence();
    return Der.sequence(
        sequence(new ASN1Integer(1), none, issuerAndKey, none, none, issuerAndKey),
        none,
        new DERBitString(new byte[0]));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"-", " ", "\n", "\"", "[", "A", "-----BEGIN ", "ssh-a ", "ed25519 ", "\\n"})
  void repetitiveText(String unit) {
    assertRefused("found", unit.repeat(MIB / unit.length()));
  }

  @ParameterizedTest
  @ValueSource(longs = {10_000_001, Integer.MAX_VALUE, (1L << 32) + 1})
  void giantRoundCounts(long rounds) {
    DERSequence parameters = sequence(SALT, new ASN1Integer(rounds));
    assertTooCostly(pbes2("1.2.840.113549.1.5.12", parameters));
    assertTooCostly(Der.sequence(algorithm("1.2.840.113549.1.5.3", parameters), SALT));
    assertTooCostly(Der.sequence(algorithm("1.2.840.113549.1.12.1.3", parameters), SALT));
    DERSequence mac =
        sequence(sequence(algorithm("1.3.14.3.2.26", null), SALT), SALT, new ASN1Integer(rounds));
    DERSequence content = sequence(PKCSObjectIdentifiers.data, new DERTaggedObject(0, SALT));
    assertTooCostly(Der.sequence(new ASN1Integer(3), content, mac));
  }

  @ParameterizedTest
  @CsvSource({"1048576,8,1", "131072,8,1", "2,1000000,1", "2,1,1000000", "65536,8,64"})
  void giantScryptCosts(long n, long r, long p) {
    DERSequence costs = sequence(SALT, new ASN1Integer(n), new ASN1Integer(r), new ASN1Integer(p));
    assertTooCostly(pbes2("1.3.6.1.4.1.11591.4.11", costs));
  }

  @ParameterizedTest
  @EnumSource(names = {"ED25519", "P256", "RSA_2048", "ML_DSA_44"})
  void mutatedKeysLoadOrAreRefused(Algorithm algorithm) {
    SigningKey key = SigningKey.generate(algorithm);
    Random random = new Random(5);
    int refused = 0;
    for (int i = 0; i < 200; i++) {
      byte[] der = i % 2 == 0 ? key.pkcs8() : key.publicKey().encoded();
      der[random.nextInt(Math.min(der.length, 48))] = (byte) random.nextInt();
      try {
        VerifyingKey loaded = KeyFiles.parseVerifyingKey(der);
        assertEquals(loaded, KeyFiles.parseVerifyingKey(loaded.encoded()));
      } catch (KeyFormatException e) {
        KeyAssertions.assertFitToShow(e);
        refused++;
      }
    }
    assertTrue(refused > 0);
  }

  @Test
  void aSuppliersOwnFailureIsNotBlamedOnTheFile() {
    byte[] file = pbes2("1.2.840.113549.1.5.12", sequence(SALT, new ASN1Integer(1)));
    IllegalStateException noTerminal = new IllegalStateException();
    Executable load =
        () ->
            KeyFiles.parseSigningKey(
                file,
                () -> {
                  throw noTerminal;
                });
    assertSame(noTerminal, assertThrows(IllegalStateException.class, load));
  }

  private static void assertTooCostly(byte[] file) {
    assertMessage("demands", () -> KeyFiles.parseSigningKey(file, "any"::toCharArray));
  }

  private static byte[] pbes2(String kdf, DERSequence parameters) {
    DERSequence scheme =
        sequence(algorithm(kdf, parameters), algorithm("2.16.840.1.101.3.4.1.42", SALT));
    return Der.sequence(algorithm("1.2.840.113549.1.5.13", scheme), SALT);
  }

  private static AlgorithmIdentifier algorithm(String oid, ASN1Encodable parameters) {
    return new AlgorithmIdentifier(new ASN1ObjectIdentifier(oid), parameters);
  }

  private static DERSequence sequence(ASN1Encodable... fields) {
    return new DERSequence(fields);
  }
}
