package org.splicesig.replay.run;

import java.util.Arrays;
import java.util.List;
import org.splicesig.Bundle;
import org.splicesig.RejectedException;
import org.splicesig.SignatureInfo;

/** Reads what a replay needs from the signatures that it has made. */
final class SignatureHeads {
  /** A signature or bundle begins with a head, which these first bytes tell from any other. */
  static final int PREFIX = 63;

  static final byte[] NONE = new byte[PREFIX];

  private SignatureHeads() {}

  static boolean areSame(byte[] signature, byte[] other) {
    return Arrays.equals(signature, 0, PREFIX, other, 0, PREFIX);
  }

  static List<Bundle.Part> parts(byte[] bundle) {
    try {
      return Bundle.parse(bundle).parts();
    } catch (RejectedException e) {
      throw new ReplayFailure("the signer made a malformed bundle: " + e.getMessage());
    }
  }

  static SignatureInfo parse(byte[] signature) {
    try {
      return SignatureInfo.parse(signature);
    } catch (RejectedException e) {
      throw new ReplayFailure("the signer made a malformed signature: " + e.getMessage());
    }
  }
}
