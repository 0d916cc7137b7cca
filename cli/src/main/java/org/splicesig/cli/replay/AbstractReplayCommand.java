package org.splicesig.cli.replay;

import java.io.IOException;
import java.time.Duration;
import java.util.function.DoubleConsumer;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.Progress;
import org.splicesig.cli.io.Subcommand;
import org.splicesig.cli.trace.TraceOptions;
import org.splicesig.replay.ReplayException;
import org.splicesig.replay.Replayer;
import org.splicesig.replay.Scenario;
import org.splicesig.replay.trace.Trace;
import org.splicesig.replay.trace.WaveTrace;
import picocli.CommandLine.Mixin;

/** What replay and capacity share: the trace, the simulated servers and the output options. */
abstract class AbstractReplayCommand extends Subcommand {
  private static final int GENERATED_USERS = 10_000;
  private static final Duration GENERATED_LENGTH = Duration.ofMinutes(10);
  private static final int STEPS = 1_000;

  interface Work<T> {
    T run(DoubleConsumer progress) throws IOException;
  }

  @Mixin FleetOptions fleet = new FleetOptions();
  @Mixin LoadOptions load = new LoadOptions();
  @Mixin ReplayKeyOptions keys = new ReplayKeyOptions();
  @Mixin ReplayOutputOptions outputs = new ReplayOutputOptions();
  @Mixin private TraceOptions traces = new TraceOptions();

  /** Checks the command's own arguments, and adds them to the scenario. */
  abstract void configure(Scenario scenario) throws IOException;

  abstract void play(Replayer replayer, Scenario scenario) throws IOException;

  @Override
  protected final void run() throws IOException {
    traces.check();
    outputs.check();
    try {
      configureAndPlay();
    } finally {
      keys.close();
    }
  }

  private void configureAndPlay() throws IOException {
    Scenario scenario = new Scenario();
    try {
      fleet.apply(scenario);
      configure(scenario);
    } catch (IllegalArgumentException e) {
      // The message begins with the setting's name, which is also the option's name.
      throw new CommandException("--" + e.getMessage(), "See --help.");
    }
    try (Trace trace = open()) {
      play(Replayer.of(trace, scenario), scenario);
    } catch (ReplayException e) {
      throw new CommandException(e, "");
    } catch (CommandException e) {
      throw e;
    } catch (IOException e) {
      throw CommandException.writing(
          "a temporary file in " + System.getProperty("java.io.tmpdir"), e);
    }
  }

  private Trace open() throws IOException {
    return traces.isGiven()
        ? traces.open(shell)
        : WaveTrace.of(GENERATED_USERS, GENERATED_LENGTH, fleet.seed);
  }

  final <T> T tracked(String task, Work<T> work) throws IOException {
    try (Progress bar = new Progress(shell, task, STEPS)) {
      int[] shown = {0};
      return work.run(
          done -> {
            int steps = (int) (done * STEPS) - shown[0];
            if (steps > 0) {
              shown[0] += steps;
              bar.advance(steps);
            }
          });
    }
  }
}
