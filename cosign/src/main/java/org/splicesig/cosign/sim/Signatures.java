package org.splicesig.cosign.sim;

import org.splicesig.cosign.round.Scheme;

/** A scheme together with every member's key. */
interface Signatures<S> extends Scheme<S> {
  S sign(int member);
}
