package org.splicesig.replay.run;

import java.util.Arrays;
import org.splicesig.RejectedException;
import org.splicesig.SignatureInfo;

/** Reads what a replay needs from the signatures that it has made. */
final class SignatureHeads {
  /** A signature begins with its head, whose key id, time and batch root lie within this. */
  static final int PREFIX = 63;

  static final byte[] NONE = new byte[PREFIX];

  private SignatureHeads() {}

  static boolean areSame(byte[] signature, byte[] other) {
    return Arrays.equals(signature, 0, PREFIX, other, 0, PREFIX);
  }

  static SignatureInfo parse(byte[] signature) {
    try {
      return SignatureInfo.parse(signature);
    } catch (RejectedException e) {
      throw new ReplayFailure("the signer made a malformed signature: " + e.getMessage());
    }
  }
}
