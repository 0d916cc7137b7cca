package org.splicesig.threshold;

import java.util.Locale;
import org.splicesig.threshold.protocol.Parameters;

/** How many oblivious transfers each multiplication uses. It is fixed for the life of a key. */
public enum ParameterSet {
  /** 1,792 transfers, which meets both published corrections of the protocol's proof. */
  CONSERVATIVE(Parameters.CONSERVATIVE_XI),
  /** 512 transfers, for a third of the time and bytes. Meets only Doerner and Roy's correction. */
  FAST(Parameters.FAST_XI);

  final int xi;

  ParameterSet(int xi) {
    this.xi = xi;
  }

  /** Returns the name in lower case, as a roster has it. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
