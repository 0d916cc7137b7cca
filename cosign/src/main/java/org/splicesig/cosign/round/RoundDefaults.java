package org.splicesig.cosign.round;

import java.time.Duration;

/** The default settings of real and simulated groups. */
public final class RoundDefaults {
  public static final int BRANCHING = 16;
  public static final Duration PATIENCE = Duration.ofSeconds(1);
  public static final Duration TIMEOUT = Duration.ofSeconds(8);

  private RoundDefaults() {}
}
