package org.splicesig.internal;

import java.util.concurrent.Executor;
import org.splicesig.TimeSource;
import org.splicesig.WhenFull;

/** The settings that both queues have, as their builders collect them. */
public final class RunnerSettings {
  /** Zero for a stepped queue. */
  public int threads = 1;

  public WhenFull whenFull = WhenFull.BLOCK;
  public Executor executor = Runnable::run;
  public TimeSource time = TimeSource.system();
}
