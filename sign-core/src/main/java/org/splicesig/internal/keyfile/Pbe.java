package org.splicesig.internal.keyfile;

import java.math.BigInteger;
import java.util.HexFormat;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.pkcs.EncryptedPrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.KeyDerivationFunc;
import org.bouncycastle.asn1.pkcs.PBES2Parameters;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.crypto.Digest;
import org.bouncycastle.crypto.PBEParametersGenerator;
import org.bouncycastle.crypto.digests.MD5Digest;
import org.bouncycastle.crypto.digests.SHA1Digest;
import org.bouncycastle.crypto.engines.RC4Engine;
import org.bouncycastle.crypto.params.ParametersWithIV;
import org.splicesig.internal.crypto.Der;
import org.splicesig.keys.KeyFormatException;

/** Password-based decryption: PBES2, PBES1, the schemes of PKCS#12, and OpenSSL's legacy PEM. */
final class Pbe {
  private static final String PKCS5 = "1.2.840.113549.1.5.";
  private static final String PKCS12 = "1.2.840.113549.1.12.1.";

  private final Kdf kdf;
  private final ASN1Sequence parameters;
  private final byte[] encrypted;

  private Pbe(Kdf kdf, ASN1Sequence parameters, byte[] encrypted) {
    this.kdf = kdf;
    this.parameters = parameters;
    this.encrypted = encrypted;
  }

  /** Decrypts a PKCS#8 EncryptedPrivateKeyInfo. */
  static ASN1Sequence decryptKey(Kdf kdf, ASN1Encodable encryptedKey)
      throws KeyFormatException, WrongPassphrase {
    EncryptedPrivateKeyInfo info = EncryptedPrivateKeyInfo.getInstance(encryptedKey);
    return decrypt(kdf, info.getEncryptionAlgorithm(), info.getEncryptedData());
  }

  static ASN1Sequence decrypt(Kdf kdf, AlgorithmIdentifier scheme, byte[] encrypted)
      throws KeyFormatException, WrongPassphrase {
    Pbe pbe = new Pbe(kdf, ASN1Sequence.getInstance(scheme.getParameters()), encrypted);
    return sequence(
        switch (scheme.getAlgorithm().getId()) {
          case PKCS5 + "13" -> pbe.pbes2();
          case PKCS5 + "3" -> pbe.pbes1(new MD5Digest(), Cbc.DES);
          case PKCS5 + "6" -> pbe.pbes1(new MD5Digest(), Cbc.RC2_64);
          case PKCS5 + "10" -> pbe.pbes1(new SHA1Digest(), Cbc.DES);
          case PKCS5 + "11" -> pbe.pbes1(new SHA1Digest(), Cbc.RC2_64);
          case PKCS12 + "1" -> pbe.rc4(128);
          case PKCS12 + "2" -> pbe.rc4(40);
          case PKCS12 + "3" -> pbe.cbc(pbe.pkcs12(), Cbc.DES_EDE3);
          case PKCS12 + "4" -> pbe.cbc(pbe.pkcs12(), Cbc.DES_EDE);
          case PKCS12 + "5" -> pbe.cbc(pbe.pkcs12(), Cbc.RC2_128);
          case PKCS12 + "6" -> pbe.cbc(pbe.pkcs12(), Cbc.RC2_40);
          default -> throw Kdf.unsupported(scheme);
        });
  }

  /** Decrypts a PEM body by its {@code DEK-Info} header: a cipher's name, a comma and the IV. */
  static ASN1Sequence decryptLegacyPem(Kdf kdf, String dekInfo, byte[] encrypted)
      throws KeyFormatException, WrongPassphrase {
    int comma = dekInfo.indexOf(',');
    Cbc cipher = Cbc.byName(dekInfo.substring(0, comma).strip());
    if (cipher == null) {
      throw Kdf.unsupported("an unsupported legacy PEM cipher");
    }
    byte[] iv = HexFormat.of().parseHex(dekInfo.substring(comma + 1).strip());
    return sequence(cipher.decrypt(kdf.legacyPem(iv, cipher.keyBytes), iv, encrypted));
  }

  /** One wrong passphrase in 256 gives valid padding, so the plain text must parse as well. */
  private static ASN1Sequence sequence(byte[] plain) throws WrongPassphrase {
    try {
      return ASN1Sequence.getInstance(Der.parse(plain));
    } catch (RuntimeException e) {
      throw new WrongPassphrase();
    }
  }

  private byte[] pbes2() throws KeyFormatException, WrongPassphrase {
    PBES2Parameters pbes2 = PBES2Parameters.getInstance(parameters);
    AlgorithmIdentifier scheme =
        AlgorithmIdentifier.getInstance(pbes2.getEncryptionScheme().toASN1Primitive());
    Cbc cipher = Cbc.byOid(scheme.getAlgorithm().getId());
    if (cipher == null) {
      throw Kdf.unsupported(scheme);
    }
    byte[] iv = ASN1OctetString.getInstance(scheme.getParameters()).getOctets();
    KeyDerivationFunc function = pbes2.getKeyDerivationFunc();
    byte[] key = kdf.pbes2(function.getAlgorithm(), function.getParameters(), cipher.keyBytes);
    return cipher.decrypt(key, iv, encrypted);
  }

  private byte[] pbes1(Digest digest, Cbc cipher) throws KeyFormatException, WrongPassphrase {
    return cbc(kdf.pbkdf1(digest, salt(), rounds()), cipher);
  }

  private PBEParametersGenerator pkcs12() throws KeyFormatException {
    return kdf.pkcs12(new SHA1Digest(), salt(), rounds());
  }

  private byte[] cbc(PBEParametersGenerator generator, Cbc cipher) throws WrongPassphrase {
    ParametersWithIV derived =
        (ParametersWithIV) generator.generateDerivedParameters(8 * cipher.keyBytes, 64);
    return cipher.decrypt(Kdf.bytes(derived.getParameters()), derived.getIV(), encrypted);
  }

  private byte[] rc4(int keyBits) throws KeyFormatException {
    RC4Engine cipher = new RC4Engine();
    cipher.init(false, pkcs12().generateDerivedParameters(keyBits));
    byte[] plain = new byte[encrypted.length];
    cipher.processBytes(encrypted, 0, encrypted.length, plain, 0);
    return plain;
  }

  private byte[] salt() {
    return ASN1OctetString.getInstance(parameters.getObjectAt(0)).getOctets();
  }

  private BigInteger rounds() {
    return Der.integer(parameters, 1);
  }
}
