package org.splicesig.keys;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.keys.KeyAssertions.assertMessage;

import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.Security;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.crypto.params.MLDSAParameters;
import org.bouncycastle.crypto.params.MLDSAPrivateKeyParameters;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.internal.crypto.Der;

@Tag("both-providers")
class SigningKeyTest {
  @ParameterizedTest
  @EnumSource(Algorithm.class)
  void everyAlgorithmSignsAfterARoundTrip(Algorithm algorithm, @TempDir Path directory)
      throws Exception {
    SigningKey key = SigningKey.generate(Algorithm.parse(algorithm.toString()));
    assertEquals(algorithm + " signing key " + key.publicKey().id(), key.toString());
    KeyFiles.write(key, directory.resolve("a.key"));
    KeyFiles.write(key.publicKey(), directory.resolve("a.pub"));
    SigningKey signer = KeyFiles.readSigningKey(directory.resolve("a.key"));
    VerifyingKey verifier = KeyFiles.readVerifyingKey(directory.resolve("a.pub"));
    assertEquals(key.publicKey(), verifier);
    CompletableFuture<byte[]> seal = signer.seal(new byte[] {1});
    assertTrue(seal.isDone());
    assertTrue(verifier.verifySeal(new byte[] {1}, seal.join()));
    assertFalse(verifier.verifySeal(new byte[] {2}, seal.join()));
  }

  @ParameterizedTest
  @EnumSource(names = {"ED25519", "P256", "RSA_2048", "ML_DSA_44"})
  void threadsShareAKey(Algorithm algorithm) {
    SigningKey key = SigningKey.generate(algorithm);
    List<CompletableFuture<Boolean>> threads = new ArrayList<>();
    for (byte t = 0; t < 4; t++) {
      byte[] data = {t};
      threads.add(
          CompletableFuture.supplyAsync(
              () ->
                  IntStream.range(0, 40)
                      .allMatch(i -> key.publicKey().verifySeal(data, key.seal(data).join())),
              task -> new Thread(task).start()));
    }
    threads.forEach(thread -> assertTrue(thread.join()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"Ed25519", "EC"})
  void jcaKeysAreCopied(String algorithm) throws Exception {
    KeyPair pair = KeyPairGenerator.getInstance(algorithm).generateKeyPair();
    assertEquals(
        KeyFiles.verifyingKey(pair.getPublic()), SigningKey.of(pair.getPrivate()).publicKey());
  }

  @Test
  void aKeyInADeviceIsPointedToSealer() {
    record InDevice(String getAlgorithm, String getFormat) implements PrivateKey {
      @Override
      public byte[] getEncoded() {
        return null;
      }
    }
    assertMessage("Sealer.of", () -> SigningKey.of(new InDevice("EC", null)));
  }

  /** The bytes belong to the matrix's seed, the public key's hash and the first secret vector. */
  @ParameterizedTest
  @ValueSource(ints = {0, 64, 200})
  void aSpoiledExpandedMlDsaKeyIsRefused(int at) {
    byte[] expanded =
        new MLDSAPrivateKeyParameters(MLDSAParameters.ml_dsa_44, new byte[32]).getEncoded();
    expanded[at] ^= 1;
    byte[] file =
        Der.sequence(
            new ASN1Integer(0),
            new AlgorithmIdentifier(new ASN1ObjectIdentifier("2.16.840.1.101.3.4.3.17")),
            new DEROctetString(Der.encode(new DEROctetString(expanded))));
    assertMessage("found", () -> KeyFiles.parseSigningKey(file));
  }

  @Test
  void defaults() {
    SigningKey key = SigningKey.generate();
    assertEquals("ed25519", key.publicKey().algorithm());
    assertNotEquals(key.publicKey(), SigningKey.generate().publicKey());
    assertEquals(Double.POSITIVE_INFINITY, key.sealsPerSecond());
    String message =
        assertThrows(IllegalArgumentException.class, () -> Algorithm.parse("rsa")).getMessage();
    assertTrue(message.contains("ed25519, p256, p384, secp256k1, rsa-2048"), message);
  }

  @Test
  @EnabledOnOs(
      value = {OS.LINUX, OS.MAC},
      architectures = {"amd64", "x86_64", "aarch64"})
  void accpIsUsedWhenPresentAndNothingIsRegistered() {
    boolean present =
        getClass().getResource("/com/amazon/corretto/crypto/provider/Loader.class") != null;
    boolean wanted = !"false".equals(System.getProperty("splicesig.native"));
    for (Algorithm algorithm : Algorithm.values()) {
      boolean faster = algorithm.toString().matches("ed25519|p256|p384|rsa-.*");
      assertEquals(present && wanted && faster ? "ACCP" : "BouncyCastle", algorithm.provider());
    }
    assertNull(Security.getProvider("AmazonCorrettoCryptoProvider"));
    assertNull(Security.getProvider("BC"));
  }
}
