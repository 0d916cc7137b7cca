package org.splicesig.internal.crypto;

import java.math.BigInteger;
import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import java.security.Provider;
import java.security.ProviderException;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.jspecify.annotations.Nullable;
import org.splicesig.keys.KeyFormatException;

/**
 * Decodes the two structures that name their own algorithm: SubjectPublicKeyInfo and PKCS#8.
 * Malformed ASN.1 gives an unchecked exception, which the key-file reader turns into a message.
 */
public final class KeyInfo {
  private KeyInfo() {}

  public static PublicHalf publicHalf(ASN1Encodable spki) throws KeyFormatException {
    SubjectPublicKeyInfo info = SubjectPublicKeyInfo.getInstance(spki);
    return publicHalf(info.getAlgorithm(), info.getPublicKeyData().getOctets());
  }

  private static PublicHalf publicHalf(AlgorithmIdentifier identifier, byte[] key)
      throws KeyFormatException {
    ASN1Encodable parameters = identifier.getParameters();
    return switch (algorithm(identifier)) {
      case Ed25519Keys.OID -> Ed25519Keys.publicHalf(key);
      case EcdsaKeys.OID -> EcdsaKeys.publicHalf(SealCurve.of(parameters), key);
      case RsaKeys.OID -> RsaKeys.fromPkcs1Public(ASN1Sequence.getInstance(key));
      case DsaKeys.OID -> DsaKeys.in(parameters).publicHalf(integer(key));
      case MlDsaKeys.OID_44 -> MlDsaKeys.ML_DSA_44.publicHalf(key);
      case MlDsaKeys.OID_65 -> MlDsaKeys.ML_DSA_65.publicHalf(key);
      case MlDsaKeys.OID_87 -> MlDsaKeys.ML_DSA_87.publicHalf(key);
      default -> throw unsupported(identifier);
    };
  }

  /** Decodes an unencrypted PKCS#8 key, of either version. */
  public static PrivateHalf privateHalf(ASN1Encodable pkcs8) throws KeyFormatException {
    PrivateKeyInfo info = PrivateKeyInfo.getInstance(pkcs8);
    AlgorithmIdentifier identifier = info.getPrivateKeyAlgorithm();
    ASN1Encodable parameters = identifier.getParameters();
    byte[] key = info.getPrivateKey().getOctets();
    PrivateHalf half =
        switch (algorithm(identifier)) {
          case Ed25519Keys.OID ->
              Ed25519Keys.privateHalf(ASN1OctetString.getInstance(key).getOctets());
          case EcdsaKeys.OID -> EcdsaKeys.fromSec1(Der.parse(key), parameters);
          case RsaKeys.OID -> RsaKeys.fromPkcs1Private(ASN1Sequence.getInstance(key));
          case DsaKeys.OID -> DsaKeys.in(parameters).privateHalf(integer(key));
          case MlDsaKeys.OID_44 -> MlDsaKeys.ML_DSA_44.fromPkcs8(key);
          case MlDsaKeys.OID_65 -> MlDsaKeys.ML_DSA_65.fromPkcs8(key);
          case MlDsaKeys.OID_87 -> MlDsaKeys.ML_DSA_87.fromPkcs8(key);
          default -> throw unsupported(identifier);
        };
    return info.hasPublicKey()
        ? half.matching(publicHalf(identifier, info.getPublicKeyData().getOctets()))
        : half;
  }

  /** Generates a key with a JCA provider, or the JVM's default if null, and validates it. */
  static PrivateHalf generate(String algorithm, int bits, @Nullable Provider provider)
      throws KeyFormatException {
    try {
      KeyPairGenerator generator =
          provider == null
              ? KeyPairGenerator.getInstance(algorithm)
              : KeyPairGenerator.getInstance(algorithm, provider);
      generator.initialize(bits);
      return privateHalf(Der.parse(generator.generateKeyPair().getPrivate().getEncoded()));
    } catch (NoSuchAlgorithmException e) {
      throw new ProviderException(e);
    }
  }

  /** Returns the OID, with an RSASSA-PSS key that permits our seals counted as plain RSA. */
  private static String algorithm(AlgorithmIdentifier identifier) throws KeyFormatException {
    String oid = identifier.getAlgorithm().getId();
    if (!oid.equals(RsaKeys.PSS_OID)) {
      return oid;
    }
    RsaKeys.checkPssParameters(identifier.getParameters());
    return RsaKeys.OID;
  }

  private static BigInteger integer(byte[] der) {
    return ASN1Integer.getInstance(der).getValue();
  }

  private static KeyFormatException unsupported(AlgorithmIdentifier identifier) {
    String oid = identifier.getAlgorithm().getId();
    return KeyErrors.unsupported(
        switch (oid) {
          case "1.3.101.110" -> "an X25519 key, which cannot sign";
          case "1.3.101.111" -> "an X448 key, which cannot sign";
          case "1.3.101.113" -> "an Ed448 key";
          case "1.2.840.113549.1.3.1", "1.2.840.10046.2.1" ->
              "a Diffie-Hellman key, which cannot sign";
          case "2.16.840.1.101.3.4.4.1", "2.16.840.1.101.3.4.4.2", "2.16.840.1.101.3.4.4.3" ->
              "an ML-KEM key, which cannot sign";
          default -> "a key of the algorithm " + KeyErrors.oid(identifier);
        });
  }
}
