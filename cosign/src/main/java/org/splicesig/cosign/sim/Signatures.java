package org.splicesig.cosign.sim;

import org.splicesig.cosign.round.Scheme;

/** A signature scheme that can also sign as any member. */
interface Signatures<S> extends Scheme<S> {
  S sign(int member);
}
