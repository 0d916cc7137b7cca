package org.splicesig.grpc.sealers;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.Signature;
import java.security.spec.MGF1ParameterSpec;
import java.security.spec.PSSParameterSpec;
import java.util.Set;
import org.splicesig.internal.io.Failures;
import org.splicesig.keys.VerifyingKey;

/** A handle on a private key in a token, good for as long as the login lasts. Thread-safe. */
record TokenKey(Provider provider, PrivateKey handle, VerifyingKey publicKey) {
  private static final Set<String> CURVES = Set.of("p256", "p384", "secp256k1");
  private static final PSSParameterSpec PSS =
      new PSSParameterSpec("SHA-256", "MGF1", MGF1ParameterSpec.SHA256, 32, 1);

  static void requireSupported(VerifyingKey key) throws IOException {
    if (!isRsa(key) && !CURVES.contains(key.algorithm())) {
      throw new IOException(
          "Java's PKCS#11 bridge cannot seal with "
              + key.algorithm()
              + " keys\nUse a P-256, P-384, secp256k1 or RSA key.");
    }
  }

  private static boolean isRsa(VerifyingKey key) {
    return key.algorithm().startsWith("rsa-");
  }

  /** Signs, then verifies, because a handle that outlives its session may refer to another key. */
  byte[] sign(byte[] data) throws IOException {
    byte[] seal;
    try {
      seal = isRsa(publicKey) ? signPss(data) : signEcdsa(data);
    } catch (GeneralSecurityException | RuntimeException e) {
      throw new IOException("the token could not sign: " + Failures.rootMessage(e), e);
    }
    if (!publicKey.verifySeal(data, seal)) {
      throw new IOException("the token's private key does not match the public " + publicKey);
    }
    return seal;
  }

  /** Uses CKM_RSA_PKCS_PSS, for which SunPKCS11 does the hashing. */
  private byte[] signPss(byte[] data) throws GeneralSecurityException {
    Signature signature = Signature.getInstance("RSASSA-PSS", provider);
    signature.setParameter(PSS);
    return signWith(signature, data);
  }

  /** Uses CKM_ECDSA, which more tokens have than the mechanisms that also hash. */
  private byte[] signEcdsa(byte[] data) throws GeneralSecurityException {
    String hash = publicKey.algorithm().equals("p384") ? "SHA-384" : "SHA-256";
    return signWith(
        Signature.getInstance("NONEwithECDSA", provider),
        MessageDigest.getInstance(hash).digest(data));
  }

  private byte[] signWith(Signature signature, byte[] input) throws GeneralSecurityException {
    signature.initSign(handle);
    signature.update(input);
    return signature.sign();
  }

  /** Leaves out the handle, which may print the secret of a key that is not sensitive. */
  @Override
  public String toString() {
    return publicKey.toString();
  }
}
