package org.splicesig.keys;

import org.splicesig.internal.crypto.PublicHalf;

/** The verifying key of one signer, as opposed to a group's. */
final class SingleKey extends VerifyingKey {
  private final PublicHalf half;

  SingleKey(PublicHalf half) {
    super(half.algorithm(), half.spki());
    this.half = half;
  }

  @Override
  public boolean verifySeal(byte[] data, byte[] seal) {
    return half.verify(data, seal);
  }
}
