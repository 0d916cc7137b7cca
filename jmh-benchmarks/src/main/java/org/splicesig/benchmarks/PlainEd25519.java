package org.splicesig.benchmarks;

import com.amazon.corretto.crypto.provider.AmazonCorrettoCryptoProvider;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;

/** The baseline: ACCP's Ed25519 on each message, with its keys parsed once. */
final class PlainEd25519 {
  private final Signature signer;
  private final Signature verifier;

  PlainEd25519() {
    try {
      AmazonCorrettoCryptoProvider accp = AmazonCorrettoCryptoProvider.INSTANCE;
      KeyPair keys = KeyPairGenerator.getInstance("Ed25519", accp).generateKeyPair();
      signer = Signature.getInstance("Ed25519", accp);
      signer.initSign(keys.getPrivate());
      verifier = Signature.getInstance("Ed25519", accp);
      verifier.initVerify(keys.getPublic());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  byte[] sign(byte[] body) throws GeneralSecurityException {
    signer.update(body);
    return signer.sign();
  }

  void verify(byte[] body, byte[] signature) throws GeneralSecurityException {
    verifier.update(body);
    if (!verifier.verify(signature)) {
      throw new AssertionError("a genuine signature was rejected");
    }
  }
}
