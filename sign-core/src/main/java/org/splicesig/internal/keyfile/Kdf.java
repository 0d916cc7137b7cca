package org.splicesig.internal.keyfile;

import java.math.BigInteger;
import java.util.Arrays;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.pkcs.PBKDF2Params;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.crypto.CipherParameters;
import org.bouncycastle.crypto.Digest;
import org.bouncycastle.crypto.PBEParametersGenerator;
import org.bouncycastle.crypto.digests.SHA1Digest;
import org.bouncycastle.crypto.digests.SHA224Digest;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.digests.SHA384Digest;
import org.bouncycastle.crypto.digests.SHA512Digest;
import org.bouncycastle.crypto.digests.SHA512tDigest;
import org.bouncycastle.crypto.generators.OpenSSLPBEParametersGenerator;
import org.bouncycastle.crypto.generators.PKCS12ParametersGenerator;
import org.bouncycastle.crypto.generators.PKCS5S1ParametersGenerator;
import org.bouncycastle.crypto.generators.PKCS5S2ParametersGenerator;
import org.bouncycastle.crypto.generators.SCrypt;
import org.bouncycastle.crypto.params.KeyParameter;
import org.splicesig.internal.crypto.Der;
import org.splicesig.internal.crypto.KeyErrors;
import org.splicesig.keys.KeyFormatException;

/** Derives keys from one passphrase, within a budget. Closing wipes its copies. */
final class Kdf implements AutoCloseable {
  private static final String PBKDF2 = "1.2.840.113549.1.5.12";
  private static final String SCRYPT = "1.3.6.1.4.1.11591.4.11";

  /** Blocks of 128 bytes: 64 MiB, twice what OpenSSL allows itself. */
  private static final BigInteger MAX_SCRYPT_BLOCKS = BigInteger.valueOf(1 << 19);

  private final byte[] utf8;
  private final byte[] utf16;
  private final KdfBudget budget;

  Kdf(char[] passphrase, KdfBudget budget) {
    this(
        PBEParametersGenerator.PKCS5PasswordToUTF8Bytes(passphrase),
        passphrase.length == 0
            ? new byte[2]
            : PBEParametersGenerator.PKCS12PasswordToBytes(passphrase),
        budget);
  }

  private Kdf(byte[] utf8, byte[] utf16, KdfBudget budget) {
    this.utf8 = utf8;
    this.utf16 = utf16;
    this.budget = budget;
  }

  /** The empty passphrase as some PKCS#12 writers have it: without the terminating zero. */
  static Kdf absent(KdfBudget budget) {
    return new Kdf(new byte[0], new byte[0], budget);
  }

  /** PBKDF2 or scrypt, as PBES2 and PBMAC1 name them. */
  byte[] pbes2(ASN1ObjectIdentifier function, ASN1Encodable parameters, int keyBytes)
      throws KeyFormatException {
    if (function.getId().equals(SCRYPT)) {
      return scrypt(ASN1Sequence.getInstance(parameters), keyBytes);
    }
    if (!function.getId().equals(PBKDF2)) {
      throw unsupported(new AlgorithmIdentifier(function));
    }
    PBKDF2Params pbkdf2 = PBKDF2Params.getInstance(parameters);
    PBEParametersGenerator generator = new PKCS5S2ParametersGenerator(digest(pbkdf2.getPrf()));
    generator.init(utf8, pbkdf2.getSalt(), budget.spend(pbkdf2.getIterationCount()));
    return bytes(generator.generateDerivedParameters(8 * keyBytes));
  }

  /** PBKDF1, for PBES1. */
  PBEParametersGenerator pbkdf1(Digest digest, byte[] salt, BigInteger rounds)
      throws KeyFormatException {
    PBEParametersGenerator generator = new PKCS5S1ParametersGenerator(digest);
    generator.init(utf8, salt, budget.spend(rounds));
    return generator;
  }

  /** RFC 7292, appendix B. */
  PBEParametersGenerator pkcs12(Digest digest, byte[] salt, BigInteger rounds)
      throws KeyFormatException {
    PBEParametersGenerator generator = new PKCS12ParametersGenerator(digest);
    generator.init(utf16, salt, budget.spend(rounds));
    return generator;
  }

  /** The single round of MD5 behind a {@code DEK-Info} header, salted with the start of the IV. */
  byte[] legacyPem(byte[] iv, int keyBytes) {
    OpenSSLPBEParametersGenerator generator = new OpenSSLPBEParametersGenerator();
    generator.init(utf8, Arrays.copyOf(iv, 8));
    return bytes(generator.generateDerivedParameters(8 * keyBytes));
  }

  @Override
  public void close() {
    Arrays.fill(utf8, (byte) 0);
    Arrays.fill(utf16, (byte) 0);
  }

  /** Returns the hash that an OID names, by itself or as an HMAC. */
  static Digest digest(AlgorithmIdentifier identifier) throws KeyFormatException {
    return switch (identifier.getAlgorithm().getId()) {
      case "1.3.14.3.2.26", "1.2.840.113549.2.7" -> new SHA1Digest();
      case "2.16.840.1.101.3.4.2.4", "1.2.840.113549.2.8" -> new SHA224Digest();
      case "2.16.840.1.101.3.4.2.1", "1.2.840.113549.2.9" -> new SHA256Digest();
      case "2.16.840.1.101.3.4.2.2", "1.2.840.113549.2.10" -> new SHA384Digest();
      case "2.16.840.1.101.3.4.2.3", "1.2.840.113549.2.11" -> new SHA512Digest();
      case "2.16.840.1.101.3.4.2.5", "1.2.840.113549.2.12" -> new SHA512tDigest(224);
      case "2.16.840.1.101.3.4.2.6", "1.2.840.113549.2.13" -> new SHA512tDigest(256);
      default -> throw unsupported(identifier);
    };
  }

  static byte[] bytes(CipherParameters key) {
    return ((KeyParameter) key).getKey();
  }

  static KeyFormatException unsupported(AlgorithmIdentifier identifier) {
    return unsupported("the unsupported algorithm " + KeyErrors.oid(identifier));
  }

  static KeyFormatException unsupported(String algorithm) {
    return new KeyFormatException(
        "found a key protected by "
            + algorithm
            + "\nEncrypt it again: openssl pkey -provider default -provider legacy -in FILE"
            + " -aes256 -out new.key");
  }

  private byte[] scrypt(ASN1Sequence fields, int keyBytes) throws KeyFormatException {
    byte[] salt = ASN1OctetString.getInstance(fields.getObjectAt(0)).getOctets();
    BigInteger n = Der.integer(fields, 1);
    BigInteger r = Der.integer(fields, 2);
    BigInteger p = Der.integer(fields, 3);
    if (n.bitLength() > 20
        || r.max(p).compareTo(BigInteger.valueOf(64)) > 0
        || n.multiply(r).compareTo(MAX_SCRYPT_BLOCKS) > 0) {
      throw KdfBudget.exceeded("scrypt with more than 64 MiB, or with r or p above 64");
    }
    // The second term is the hashing of the salt, once for each 32 bytes of working state.
    budget.spend(n.add(BigInteger.valueOf(salt.length / 16)).multiply(r).multiply(p));
    return SCrypt.generate(utf8, salt, n.intValue(), r.intValue(), p.intValue(), keyBytes);
  }
}
