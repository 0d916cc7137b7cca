package org.splicesig.cosign.sim;

import org.splicesig.cosign.round.AggregateScheme;

/** A signature scheme that can also sign as any member. */
interface GroupSignatures<S> extends AggregateScheme<S> {
  S sign(int member);
}
