package org.splicesig.keys;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.splicesig.keys.KeyAssertions.assertEncrypted;
import static org.splicesig.keys.KeyAssertions.assertMessage;
import static org.splicesig.keys.KeyAssertions.assertPrivate;
import static org.splicesig.keys.KeyAssertions.assertPublic;
import static org.splicesig.keys.KeyAssertions.assertRefused;

import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.security.KeyStore;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.pkcs.ContentInfo;
import org.bouncycastle.asn1.pkcs.MacData;
import org.bouncycastle.asn1.pkcs.PBKDF2Params;
import org.bouncycastle.asn1.pkcs.PBMAC1Params;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.Pfx;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.DigestInfo;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.internal.crypto.Der;

class Pkcs12FilesTest {
  private static final String EXPORT = "openssl pkcs12 -export -inkey key -in cert ";

  private Programs shell;

  @BeforeEach
  void start(@TempDir Path directory) {
    shell = new Programs(directory);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-name a",
        "-legacy",
        "-nomac",
        "-nocerts",
        "-macalg sha512",
        "-keypbe NONE -certpbe NONE"
      })
  void fromOpenSsl(String options) throws Exception {
    VerifyingKey key = keyAndCertificate();
    assertEncrypted(
        key, shell.run(EXPORT + options + " -passout file:out.txt"), Programs.PASSPHRASE);
    assertPrivate(key, shell.run(EXPORT + options + " -passout pass:"));
  }

  @Test
  void withACertificateAlone() throws Exception {
    VerifyingKey key = keyAndCertificate();
    assertPublic(key, shell.run("openssl pkcs12 -export -nokeys -in cert -passout pass:"));
  }

  @Test
  void aChangedByteFailsTheMac() throws Exception {
    keyAndCertificate();
    byte[] file = shell.run(EXPORT + "-keypbe NONE -certpbe NONE -passout pass:");
    file[file.length / 3] ^= 1;
    assertMessage("damaged", () -> KeyFiles.parseSigningKey(file, ""::toCharArray));
  }

  /** OpenSSL writes this MAC only from version 3.4, so the JDK's primitives stand in. */
  @Test
  void withPbmac1() throws Exception {
    VerifyingKey key = keyAndCertificate();
    byte[] bare = shell.run(EXPORT + "-nomac -keypbe NONE -certpbe NONE -passout pass:");
    ContentInfo safes = Pfx.getInstance(bare).getAuthSafe();
    byte[] salt = new byte[16];
    PBEKeySpec spec = new PBEKeySpec(Programs.PASSPHRASE.toCharArray(), salt, 100, 256);
    byte[] macKey =
        SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256").generateSecret(spec).getEncoded();
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(macKey, "HmacSHA256"));
    byte[] tag = mac.doFinal(ASN1OctetString.getInstance(safes.getContent()).getOctets());

    AlgorithmIdentifier hmac = new AlgorithmIdentifier(PKCSObjectIdentifiers.id_hmacWithSHA256);
    AlgorithmIdentifier kdf =
        new AlgorithmIdentifier(
            PKCSObjectIdentifiers.id_PBKDF2, new PBKDF2Params(salt, 100, 32, hmac));
    AlgorithmIdentifier pbmac1 =
        new AlgorithmIdentifier(PKCSObjectIdentifiers.id_PBMAC1, new PBMAC1Params(kdf, hmac));
    Pfx file = new Pfx(safes, new MacData(new DigestInfo(pbmac1, tag), salt, 1));
    assertEncrypted(key, Der.encode(file), Programs.PASSPHRASE);
  }

  @Test
  void fromKeytool() throws Exception {
    String passphrase = "only ASCII here";
    shell.write("ascii.txt", passphrase.getBytes(US_ASCII));
    String generate = "keytool -genkeypair -keyalg EC -dname CN=a -storepass:file ascii.txt ";
    shell.run(generate + "-keystore store -alias first");
    KeyStore store =
        KeyStore.getInstance(shell.directory().resolve("store").toFile(), passphrase.toCharArray());
    VerifyingKey key = KeyFiles.verifyingKey(store.getCertificate("first").getPublicKey());
    assertEncrypted(key, shell.read("store"), passphrase);

    ByteArrayOutputStream unprotected = new ByteArrayOutputStream();
    KeyStore copy = KeyStore.getInstance("PKCS12");
    copy.load(null, null);
    copy.setKeyEntry(
        "a",
        store.getKey("first", passphrase.toCharArray()),
        new char[0],
        store.getCertificateChain("first"));
    copy.store(unprotected, new char[0]);
    assertPrivate(key, unprotected.toByteArray());

    shell.run(generate + "-keystore store -alias second");
    byte[] two = shell.read("store");
    assertMessage(
        "several different", () -> KeyFiles.parseSigningKey(two, passphrase::toCharArray));

    shell.run(generate + "-keystore jks -storetype JKS -keypass:file ascii.txt");
    assertRefused("keytool -importkeystore", shell.read("jks"));
  }

  private VerifyingKey keyAndCertificate() throws Exception {
    VerifyingKey key = shell.generate("key", "-algorithm ed25519");
    shell.run("openssl req -x509 -key key -subj /CN=a -out cert");
    return key;
  }
}
