package org.splicesig.internal.crypto;

import java.security.GeneralSecurityException;
import java.security.Provider;
import java.security.Signature;
import java.security.spec.MGF1ParameterSpec;
import java.security.spec.PSSParameterSpec;

/** The seal algorithms that ACCP runs, by their JCA names. */
public enum NativeScheme {
  ED25519("Ed25519", "EdDSA"),
  ECDSA_SHA256("SHA256withECDSA", "EC"),
  ECDSA_SHA384("SHA384withECDSA", "EC"),
  RSA_PSS("RSASSA-PSS", "RSA");

  private final String signatureName;
  final String keyName;

  NativeScheme(String signatureName, String keyName) {
    this.signatureName = signatureName;
    this.keyName = keyName;
  }

  /** Returns whether ACCP is in use and has this algorithm; its FIPS builds lack some. */
  public boolean isAvailable() {
    Provider provider = Accp.PROVIDER;
    return provider != null && provider.getService("Signature", signatureName) != null;
  }

  Signature newSignature() throws GeneralSecurityException {
    Signature signature = Signature.getInstance(signatureName, Accp.PROVIDER);
    if (this == RSA_PSS) {
      signature.setParameter(
          new PSSParameterSpec("SHA-256", "MGF1", MGF1ParameterSpec.SHA256, RsaKeys.SALT_BYTES, 1));
    }
    return signature;
  }
}
