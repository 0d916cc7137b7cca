package org.splicesig.cosign.sim;

import java.nio.charset.StandardCharsets;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.splicesig.cosign.bls.BlsSecretKey;
import org.splicesig.cosign.bls.BlsSignature;
import org.splicesig.cosign.bls.KeySet;

/** Real BLS signatures under random keys. The keys do not affect a simulation's result. */
final class BlsSignatures implements GroupSignatures<BlsSignature> {
  private static final byte[] DATA = "a simulated head".getBytes(StandardCharsets.US_ASCII);

  private final List<BlsSecretKey> secrets;
  private final KeySet keys;

  BlsSignatures(int members) {
    secrets = Stream.generate(BlsSecretKey::generate).limit(members).toList();
    keys = new KeySet(secrets.stream().map(BlsSecretKey::publicKey).toList());
  }

  @Override
  public BlsSignature sign(int member) {
    return secrets.get(member).sign(DATA);
  }

  @Override
  public BlsSignature add(BlsSignature a, BlsSignature b) {
    return a.add(b);
  }

  @Override
  public boolean verify(BitSet signers, BlsSignature signature) {
    return keys.verify(signers, DATA, signature);
  }
}
