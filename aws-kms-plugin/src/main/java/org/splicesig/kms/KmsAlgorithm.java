package org.splicesig.kms;

import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.kms.model.GetPublicKeyResponse;
import software.amazon.awssdk.services.kms.model.KeyUsageType;
import software.amazon.awssdk.services.kms.model.MessageType;
import software.amazon.awssdk.services.kms.model.SignRequest;
import software.amazon.awssdk.services.kms.model.SigningAlgorithmSpec;

/**
 * How to ask KMS for the seal that the format prescribes for a kind of key.
 *
 * @param hash null for an algorithm that signs the data itself
 */
record KmsAlgorithm(SigningAlgorithmSpec algorithm, @Nullable String hash) {
  static KmsAlgorithm of(GetPublicKeyResponse key) throws IOException {
    if (key.keyUsage() != KeyUsageType.SIGN_VERIFY) {
      throw new IOException(
          key.keyId() + " is for " + key.keyUsageAsString() + "; make a key for SIGN_VERIFY");
    }
    return switch (key.keySpec()) {
      case ECC_NIST_P256, ECC_SECG_P256_K1 ->
          new KmsAlgorithm(SigningAlgorithmSpec.ECDSA_SHA_256, "SHA-256");
      case ECC_NIST_P384 -> new KmsAlgorithm(SigningAlgorithmSpec.ECDSA_SHA_384, "SHA-384");
      case RSA_2048, RSA_3072, RSA_4096 ->
          new KmsAlgorithm(SigningAlgorithmSpec.RSASSA_PSS_SHA_256, "SHA-256");
      case ECC_NIST_EDWARDS25519 -> new KmsAlgorithm(SigningAlgorithmSpec.ED25519_SHA_512, null);
      case ML_DSA_44, ML_DSA_65, ML_DSA_87 ->
          new KmsAlgorithm(SigningAlgorithmSpec.ML_DSA_SHAKE_256, null);
      default ->
          throw new IOException(
              key.keyId()
                  + " is "
                  + key.keySpecAsString()
                  + ", which cannot seal\nUse P-256, P-384, secp256k1, RSA, Ed25519 or ML-DSA.");
    };
  }

  SignRequest request(String arn, byte[] data) {
    try {
      byte[] message = hash == null ? data : MessageDigest.getInstance(hash).digest(data);
      return SignRequest.builder()
          .keyId(arn)
          .signingAlgorithm(algorithm)
          .messageType(hash == null ? MessageType.RAW : MessageType.DIGEST)
          .message(SdkBytes.fromByteArray(message))
          .build();
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError(e);
    }
  }
}
