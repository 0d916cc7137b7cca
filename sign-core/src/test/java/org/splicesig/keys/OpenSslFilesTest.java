package org.splicesig.keys;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.bouncycastle.util.Arrays.concatenate;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.keys.KeyAssertions.assertEncrypted;
import static org.splicesig.keys.KeyAssertions.assertMessage;
import static org.splicesig.keys.KeyAssertions.assertPrivate;
import static org.splicesig.keys.KeyAssertions.assertPublic;
import static org.splicesig.keys.KeyAssertions.assertRefused;

import java.nio.file.Path;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.internal.crypto.Der;

class OpenSslFilesTest {
  private static final String ED25519 = "-algorithm ed25519";
  private static final String EC = "-algorithm EC -pkeyopt ec_paramgen_curve:";
  private static final String LEGACY = " -provider default -provider legacy";

  private Programs shell;

  @BeforeEach
  void start(@TempDir Path directory) {
    shell = new Programs(directory);
  }

  @ParameterizedTest
  @CsvSource({
    "ed25519, " + ED25519,
    "p256, " + EC + "P-256",
    "p384, " + EC + "P-384",
    "secp256k1, " + EC + "secp256k1",
    "rsa-2048, -algorithm RSA",
    "dsa-2048, -paramfile group"
  })
  void everyPlainFormAndSealsInBothDirections(String algorithm, String options) throws Exception {
    if (algorithm.startsWith("dsa")) {
      // Borrows a group, as OpenSSL would search for seconds.
      byte[] donor = SigningKey.generate(Algorithm.DSA_2048).publicKey().encoded();
      ASN1Encodable group = SubjectPublicKeyInfo.getInstance(donor).getAlgorithm().getParameters();
      String body = Base64.getMimeEncoder().encodeToString(Der.encode(group));
      String pem = "-----BEGIN DSA PARAMETERS-----\n" + body + "\n-----END DSA PARAMETERS-----\n";
      shell.write("group", pem.getBytes(US_ASCII));
      assertRefused("parameters", Der.encode(group));
      assertRefused("parameters", shell.read("group"));
    }
    VerifyingKey key = shell.generate("key", options);
    assertEquals(algorithm, key.algorithm());
    for (String form : List.of("PEM", "DER")) {
      assertPrivate(key, shell.run("openssl pkey -in key -outform " + form));
      assertPrivate(key, shell.run("openssl pkcs8 -topk8 -nocrypt -in key -outform " + form));
      assertPublic(key, shell.run("openssl req -x509 -key key -subj /CN=a -outform " + form));
      assertRefused("CSR", shell.run("openssl req -new -key key -subj /CN=a -outform " + form));
    }
    assertPrivate(key, shell.run("openssl pkey -in key -text"));
    byte[] pem = shell.run("openssl pkey -in key -pubout");
    assertPublic(key, pem);
    assertEquals(new String(pem, US_ASCII), KeyFiles.toPem(key));
    if (!algorithm.equals("ed25519")) {
      assertPrivate(key, shell.run("openssl pkey -in key -traditional"));
    }

    SigningKey signer = KeyFiles.parseSigningKey(shell.read("key"));
    KeyFiles.write(signer, shell.directory().resolve("ours"));
    assertArrayEquals(pem, shell.run("openssl pkey -in ours -pubout"));

    String use = "openssl pkeyutl -rawin -in data -inkey ours" + sealOptions(algorithm);
    byte[] data = {1, 2, 3};
    shell.write("data", data);
    assertTrue(key.verifySeal(data, shell.run(use + " -sign")));
    shell.write("seal", signer.seal(data).join());
    assertTrue(new String(shell.run(use + " -verify -sigfile seal"), UTF_8).contains("Success"));
  }

  private static String sealOptions(String algorithm) {
    return switch (algorithm) {
      case "ed25519" -> "";
      case "p384" -> " -digest sha384";
      case "rsa-2048" ->
          " -digest sha256 -pkeyopt rsa_padding_mode:pss -pkeyopt rsa_pss_saltlen:32";
      default -> " -digest sha256";
    };
  }

  @Test
  void everySpellingOfAnEcKeyHasOneId() throws Exception {
    shell.run("openssl ecparam -name prime256v1 -genkey -out key");
    VerifyingKey key = KeyFiles.parseVerifyingKey(shell.run("openssl pkey -in key -pubout"));
    assertPrivate(key, shell.read("key"));
    assertPrivate(key, shell.run("openssl ec -in key -no_public"));
    for (String spelling :
        List.of(
            "-conv_form compressed",
            "-conv_form hybrid",
            "-param_enc explicit",
            "-param_enc explicit -conv_form compressed")) {
      assertPrivate(key, shell.run("openssl ec -in key " + spelling));
      assertPublic(key, shell.run("openssl ec -in key -pubout " + spelling));
    }
  }

  @Test
  void pkcs1PublicKeys() throws Exception {
    VerifyingKey key = shell.generate("key", "-algorithm RSA");
    assertPublic(key, shell.run("openssl rsa -in key -RSAPublicKey_out"));
    assertPublic(key, shell.run("openssl rsa -in key -RSAPublicKey_out -outform DER"));
  }

  @ParameterizedTest
  @CsvSource({",,true", "sha256,32,true", "sha256,20,true", "sha256,33,false", "sha384,32,false"})
  void rsaPssKeysWhoseParametersPermitOurSeals(String hash, String salt, boolean permitted)
      throws Exception {
    String option = " -pkeyopt rsa_pss_keygen_";
    String limits = option + "md:" + hash + option + "mgf1_md:" + hash + option + "saltlen:" + salt;
    shell.run("openssl genpkey -algorithm RSA-PSS -out key" + (hash == null ? "" : limits));
    byte[] spki = shell.run("openssl pkey -in key -pubout -outform DER");
    if (permitted) {
      byte[] pkcs1 = SubjectPublicKeyInfo.getInstance(spki).getPublicKeyData().getOctets();
      assertPublic(KeyFiles.parseVerifyingKey(pkcs1), spki);
      assertPrivate(KeyFiles.parseVerifyingKey(pkcs1), shell.read("key"));
    } else {
      assertRefused("parameters forbid", spki);
      assertRefused("parameters forbid", shell.read("key"));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "pkcs8 -topk8",
        "pkcs8 -topk8 -outform DER",
        "pkcs8 -topk8 -scrypt",
        "pkcs8 -topk8 -v2 aes128 -v2prf hmacWithSHA1",
        "pkcs8 -topk8 -v2 aes192 -v2prf hmacWithSHA224",
        "pkcs8 -topk8 -v2 des3 -v2prf hmacWithSHA384",
        "pkcs8 -topk8 -v2 camellia256 -v2prf hmacWithSHA512",
        "pkcs8 -topk8 -v2 des -v2prf hmacWithSHA512-256",
        "pkcs8 -topk8 -v1 PBE-MD5-DES",
        "pkcs8 -topk8 -v1 PBE-MD5-RC2-64",
        "pkcs8 -topk8 -v1 PBE-SHA1-DES",
        "pkcs8 -topk8 -v1 PBE-SHA1-RC2-64",
        "pkcs8 -topk8 -v1 PBE-SHA1-3DES",
        "pkcs8 -topk8 -v1 PBE-SHA1-2DES",
        "pkcs8 -topk8 -v1 PBE-SHA1-RC2-40",
        "pkcs8 -topk8 -v1 PBE-SHA1-RC2-128",
        "pkcs8 -topk8 -v1 PBE-SHA1-RC4-40",
        "pkcs8 -topk8 -v1 PBE-SHA1-RC4-128",
        "ec -aes128",
        "ec -aes256",
        "ec -des3",
        "ec -des",
        "ec -camellia128"
      })
  void encryptedKeys(String command) throws Exception {
    VerifyingKey key = shell.generate("key", EC + "P-256");
    byte[] file = shell.run("openssl " + command + " -in key -passout file:out.txt" + LEGACY);
    assertEncrypted(key, file, Programs.PASSPHRASE);
  }

  @Test
  void otherCiphersGetARemedy() throws Exception {
    shell.generate("key", EC + "P-256");
    for (String command : List.of("pkey", "ec")) {
      byte[] file = shell.run("openssl " + command + " -aria256 -in key -passout file:out.txt");
      assertMessage("openssl pkey", () -> KeyFiles.parseSigningKey(file, "any"::toCharArray));
    }
  }

  @Test
  void openSslReadsOurEncryptedKey() throws Exception {
    SigningKey key = SigningKey.generate();
    char[] passphrase = Programs.PASSPHRASE.toCharArray();
    KeyFiles.write(key, shell.directory().resolve("ours"), passphrase);
    assertEquals(Programs.PASSPHRASE, new String(passphrase), "left to the caller");
    assertRefused("no passphrase was given", shell.read("ours"));
    assertPrivate(key.publicKey(), shell.run("openssl pkey -in ours -passin file:in.txt"));
  }

  @ParameterizedTest
  @CsvSource({
    "X25519, -algorithm x25519",
    "Ed448, -algorithm ed448",
    "P-521, " + EC + "P-521",
    "brainpoolP256r1, " + EC + "brainpoolP256r1",
    "RSA-1024, -algorithm RSA -pkeyopt rsa_keygen_bits:1024",
    "Diffie-Hellman, -algorithm DH -pkeyopt group:ffdhe2048"
  })
  void otherAlgorithmsAreNamed(String name, String options) throws Exception {
    shell.run("openssl genpkey -out key " + options);
    assertRefused(name, shell.read("key"));
    assertRefused(name, shell.run("openssl pkey -in key -pubout"));
  }

  @Test
  void chainsGiveTheLeafInAnyOrder() throws Exception {
    VerifyingKey key = shell.generate("key", ED25519);
    shell.run("openssl req -x509 -newkey ed448 -noenc -keyout root.key -subj /CN=root -out root");
    shell.generate("ca.key", ED25519);
    shell.run("openssl req -key ca.key -subj /CN=ca -CA root -CAkey root.key -out ca");
    byte[] leaf = shell.run("openssl req -key key -subj /CN=leaf -CA ca -CAkey ca.key");
    byte[] authorities = concatenate(shell.read("ca"), shell.read("root"));
    assertPublic(key, concatenate(leaf, authorities));
    assertPublic(key, concatenate(authorities, leaf, leaf));
    assertPrivate(key, concatenate(leaf, authorities, shell.read("key")));
    assertRefused("not for the private key", concatenate(shell.read("ca.key"), leaf, authorities));
    assertRefused("several different keys", concatenate(leaf, shell.read("root")));

    shell.write("leaf", leaf);
    assertPublic(key, shell.run("openssl x509 -in leaf -text -addtrust serverAuth"));
    String der = "openssl x509 -outform DER -in ";
    assertPublic(key, concatenate(shell.run(der + "ca"), shell.run(der + "leaf")));
    assertRefused("PKCS#7", shell.run("openssl crl2pkcs7 -nocrl -certfile leaf"));
    assertRefused("-inform DER", shell.run("openssl crl2pkcs7 -nocrl -certfile leaf -outform DER"));
  }

  @Test
  void aKeyPlantedInACertificateIsNotItsKey() throws Exception {
    VerifyingKey key = shell.generate("key", ED25519);
    byte[] planted = ("\n" + KeyFiles.toPem(SigningKey.generate().publicKey())).getBytes(UTF_8);
    String extension = "1.2.3.4=DER:" + HexFormat.of().formatHex(planted);
    assertPublic(
        key, shell.run("openssl req -x509 -key key -subj /CN=a -outform DER -addext " + extension));
  }
}
