package org.splicesig.replay.run;

import org.splicesig.Bundle;
import org.splicesig.SignatureInfo;

/** The ways in which a dishonest relay can alter a genuine message. */
enum RelayForgery {
  /** A different body with the same signature, which the hash checks reject. */
  BODY,
  /** A corrupted seal. The hashes and splices hold, so it joins the graph and costs a check. */
  SEAL,
  /** A head with an altered time. It too joins the graph, with splices to genuine heads. */
  HEAD;

  private static final int TIME_END = 25;

  /** Where a bundle's first head begins. */
  private static final int BUNDLE_HEAD = 9;

  static Arrival of(Arrival real, long choice) {
    RelayForgery kind = values()[(int) (choice % values().length)];
    byte[] signature = real.signature().clone();
    int headAt;
    int sealMiddle;
    if (real.list() == null) {
      SignatureInfo info = SignatureHeads.parse(signature);
      int headLength = info.head().bytes().length;
      headAt = framing(headLength);
      sealMiddle = headAt + headLength + framing(info.seal().length) + info.seal().length / 2;
    } else {
      Bundle.Part first = SignatureHeads.parts(signature).get(0);
      headAt = BUNDLE_HEAD;
      sealMiddle = headAt + first.head().bytes().length + Short.BYTES + first.seal().length / 2;
    }
    if (kind == SEAL) {
      signature[sealMiddle] ^= 1;
    } else if (kind == HEAD) {
      signature[headAt + TIME_END - 1] ^= 1;
    }
    long id = kind == BODY ? ~real.id() : real.id();
    return new Arrival(
        real.at(),
        real.from(),
        real.to(),
        id,
        real.size(),
        signature,
        real.neededAt(),
        true,
        real.list());
  }

  /** Returns the bytes of a field's tag and length. */
  private static int framing(int length) {
    return length < 1 << 7 ? 2 : length < 1 << 14 ? 3 : 4;
  }
}
