package org.splicesig.cosign.sim;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import org.splicesig.cosign.bls.BlsSecretKey;
import org.splicesig.cosign.bls.BlsSignature;
import org.splicesig.cosign.bls.KeySet;
import org.splicesig.cosign.net.BlsScheme;

/** Real BLS signatures under random keys. The keys do not affect a simulation's result. */
final class BlsSignatures extends BlsScheme implements GroupSignatures<BlsSignature> {
  private static final byte[] DATA = "a simulated head".getBytes(StandardCharsets.US_ASCII);

  private final List<BlsSecretKey> secrets;

  private BlsSignatures(List<BlsSecretKey> secrets) {
    super(new KeySet(secrets.stream().map(BlsSecretKey::publicKey).toList()), DATA);
    this.secrets = secrets;
  }

  static BlsSignatures generate(int members) {
    return new BlsSignatures(Stream.generate(BlsSecretKey::generate).limit(members).toList());
  }

  @Override
  public BlsSignature sign(int member) {
    return secrets.get(member).sign(DATA);
  }
}
