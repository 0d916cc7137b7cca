package org.splicesig.internal.keyfile;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;
import java.util.Base64;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.nist.NISTObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.EncryptionScheme;
import org.bouncycastle.asn1.pkcs.KeyDerivationFunc;
import org.bouncycastle.asn1.pkcs.PBES2Parameters;
import org.bouncycastle.asn1.pkcs.PBKDF2Params;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.splicesig.internal.crypto.Der;
import org.splicesig.internal.crypto.Entropy;
import org.splicesig.keys.KeyFormatException;

/** Encodes keys as RFC 7468 PEM. */
public final class KeyWriter {
  static final int PBKDF2_ROUNDS = 600_000;
  static final AlgorithmIdentifier HMAC_SHA_256 =
      new AlgorithmIdentifier(PKCSObjectIdentifiers.id_hmacWithSHA256, DERNull.INSTANCE);

  private KeyWriter() {}

  public static byte[] publicPem(byte[] spki) {
    return pem("PUBLIC KEY", spki);
  }

  public static byte[] privatePem(byte[] pkcs8) {
    return pem("PRIVATE KEY", pkcs8);
  }

  /** Encrypts and wraps a PKCS#8 key, with the PBES2 choices that the most tools can read. */
  public static byte[] encryptedPem(byte[] pkcs8, char[] passphrase) throws KeyFormatException {
    KeyDerivationFunc kdf =
        new KeyDerivationFunc(
            PKCSObjectIdentifiers.id_PBKDF2,
            new PBKDF2Params(Entropy.bytes(16), PBKDF2_ROUNDS, HMAC_SHA_256));
    byte[] iv = Entropy.bytes(16);
    EncryptionScheme cipher =
        new EncryptionScheme(NISTObjectIdentifiers.id_aes256_CBC, new DEROctetString(iv));
    try (Kdf keys = new Kdf(passphrase, new KdfBudget())) {
      byte[] key = keys.pbes2(kdf.getAlgorithm(), kdf.getParameters(), Cbc.AES_256.keyBytes);
      byte[] encrypted = Cbc.AES_256.encrypt(key, iv, pkcs8);
      Arrays.fill(key, (byte) 0);
      return pem(
          "ENCRYPTED PRIVATE KEY",
          Der.sequence(
              new AlgorithmIdentifier(
                  PKCSObjectIdentifiers.id_PBES2, new PBES2Parameters(kdf, cipher)),
              new DEROctetString(encrypted)));
    }
  }

  private static byte[] pem(String label, byte[] der) {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
    return ("-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n")
        .getBytes(US_ASCII);
  }
}
