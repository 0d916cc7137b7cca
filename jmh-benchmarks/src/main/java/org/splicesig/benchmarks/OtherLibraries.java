package org.splicesig.benchmarks;

import com.google.crypto.tink.KeysetHandle;
import com.google.crypto.tink.PublicKeySign;
import com.google.crypto.tink.PublicKeyVerify;
import com.google.crypto.tink.RegistryConfiguration;
import com.google.crypto.tink.signature.Ed25519Parameters;
import com.google.crypto.tink.signature.SignatureConfig;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import org.bouncycastle.crypto.params.Ed25519PrivateKeyParameters;
import org.bouncycastle.crypto.params.Ed25519PublicKeyParameters;
import org.bouncycastle.math.ec.rfc8032.Ed25519;

/** Other libraries' Ed25519, with their keys parsed once. */
final class OtherLibraries {
  private OtherLibraries() {}

  static PerMessageSigner bouncyCastle() {
    Ed25519PrivateKeyParameters key = new Ed25519PrivateKeyParameters(new SecureRandom());
    Ed25519PublicKeyParameters publicKey = key.generatePublicKey();
    return new PerMessageSigner(
        body -> {
          byte[] signature = new byte[Ed25519.SIGNATURE_SIZE];
          key.sign(Ed25519.Algorithm.Ed25519, null, body, 0, body.length, signature, 0);
          return signature;
        },
        (body, signature) ->
            publicKey.verify(Ed25519.Algorithm.Ed25519, null, body, 0, body.length, signature, 0));
  }

  static PerMessageSigner tink() throws GeneralSecurityException {
    SignatureConfig.register();
    KeysetHandle keys =
        KeysetHandle.generateNew(Ed25519Parameters.create(), RegistryConfiguration.get());
    PublicKeySign signer = keys.getPrimitive(RegistryConfiguration.get(), PublicKeySign.class);
    PublicKeyVerify verifier =
        keys.getPublicKeysetHandle()
            .getPrimitive(RegistryConfiguration.get(), PublicKeyVerify.class);
    return new PerMessageSigner(
        signer::sign,
        (body, signature) -> {
          verifier.verify(signature, body); // Throws if it is wrong.
          return true;
        });
  }
}
