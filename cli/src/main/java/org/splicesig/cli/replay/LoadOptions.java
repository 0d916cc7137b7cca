package org.splicesig.cli.replay;

import static org.splicesig.cli.io.Options.refuseTogether;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.splicesig.cli.io.CommandException;
import picocli.CommandLine.Option;

/** The options that name a steady load, made of copies of the trace's busiest window. */
final class LoadOptions {
  @Option(
      names = "--scale",
      paramLabel = "N",
      description = "A load of N times the trace's busiest second.")
  private @Nullable Double scale;

  @Option(
      names = "--target-rate",
      paramLabel = "N",
      description = "A load of N messages a second, from all users together.")
  @Nullable Double targetRate;

  @Option(
      names = "--window",
      paramLabel = "TIME",
      description = "The busiest window's length (default: 1m, or longer in a sparse trace).")
  @Nullable Duration window;

  boolean isGiven() {
    return scale != null || targetRate != null;
  }

  /** Returns the scale, which is 1 unless it is given. */
  double scale() throws CommandException {
    refuseTogether("--scale", "--target-rate", scale != null && targetRate != null, "Choose one.");
    return scale == null ? 1 : scale;
  }
}
