package org.splicesig.cosign.bls;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.splicesig.cosign.bls.Backend.G1;

/** An indexed list of public keys, which verifies the aggregate signature of any subset. */
public final class KeySet {
  private final Backend backend;
  private final List<G1> points;
  private final G1 minusTotal;

  /**
   * The caller must have verified each key's proof of possession. Otherwise one key could be chosen
   * to cancel the others, and its owner could sign for them.
   */
  public KeySet(List<BlsPublicKey> keys) {
    backend = keys.isEmpty() ? Backends.CHOSEN : keys.get(0).backend;
    points = keys.stream().map(key -> key.point).toList();
    minusTotal = backend.sum(points).negate();
  }

  public int size() {
    return points.size();
  }

  /**
   * Returns whether {@code signature} is the sum of exactly these signers' signatures on {@code
   * data}. It is false for no signers, or for one that is out of range. The cost is one
   * verification, and one addition for each signer or each absentee, whichever are fewer.
   */
  public boolean verify(BitSet signers, byte[] data, BlsSignature signature) {
    return signers.length() <= size()
        && Ciphersuite.verify(backend, sum(signers), data, Ciphersuite.SIGNATURE, signature.point);
  }

  private G1 sum(BitSet signers) {
    if (2 * signers.cardinality() <= size()) {
      return backend.sum(signers.stream().mapToObj(points::get).toList());
    }
    List<G1> terms = new ArrayList<>();
    terms.add(minusTotal);
    for (int i = signers.nextClearBit(0); i < size(); i = signers.nextClearBit(i + 1)) {
      terms.add(points.get(i));
    }
    return backend.sum(terms).negate();
  }
}
