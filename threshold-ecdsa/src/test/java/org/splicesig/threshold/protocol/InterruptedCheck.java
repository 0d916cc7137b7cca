package org.splicesig.threshold.protocol;

import java.util.List;

/** Leaves a party's store as a crash in the middle of a secret check does. */
public final class InterruptedCheck {
  private InterruptedCheck() {}

  public static void begin(Bans bans, List<Integer> peers) throws ProtocolAbortException {
    bans.begin(peers);
  }
}
