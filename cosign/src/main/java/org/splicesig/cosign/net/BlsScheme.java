package org.splicesig.cosign.net;

import java.util.BitSet;
import org.splicesig.cosign.bls.BlsSignature;
import org.splicesig.cosign.bls.KeySet;
import org.splicesig.cosign.round.AggregateScheme;

/** Adds and verifies the members' BLS signatures on one head. */
public class BlsScheme implements AggregateScheme<BlsSignature> {
  private final KeySet keys;
  private final byte[] data;

  public BlsScheme(KeySet keys, byte[] sealedData) {
    this.keys = keys;
    this.data = sealedData.clone();
  }

  @Override
  public BlsSignature add(BlsSignature a, BlsSignature b) {
    return a.add(b);
  }

  @Override
  public boolean verify(BitSet signers, BlsSignature signature) {
    return keys.verify(signers, data, signature);
  }
}
