package org.splicesig.cli.io;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** A bar of bytes read, shown on a terminal once the work has lasted a moment. Thread-safe. */
public final class Progress implements AutoCloseable {
  private static final Duration DELAY = Duration.ofMillis(500);

  private final Shell shell;
  private final String task;
  private final List<String> inputs;
  private final long startedAt = System.nanoTime();
  private boolean wanted;
  private long done;
  private @Nullable ProgressBar bar;

  public Progress(Shell shell, String task, List<String> inputs) {
    this.shell = shell;
    this.task = task;
    this.inputs = inputs;
    wanted = shell.terminal().columns() > 0;
  }

  /** Counts what is read from one of the inputs, and returns it. */
  public Input track(Input input) {
    input.afterRead(this::advance);
    return input;
  }

  private synchronized void advance(int bytes) {
    done += bytes;
    if (bar != null) {
      bar.stepTo(done);
    } else if (wanted && System.nanoTime() - startedAt > DELAY.toNanos()) {
      bar = show();
    }
  }

  private ProgressBar show() {
    long total = totalBytes();
    boolean large = total < 0 || total >= 10_000_000;
    int width = shell.terminal().columns() - 1;
    return new ProgressBarBuilder()
        .setTaskName(task)
        .setInitialMax(total)
        .setUnit(large ? " MB" : " kB", large ? 1_000_000 : 1_000)
        .setStyle(ProgressBarStyle.ASCII)
        .setUpdateIntervalMillis(200)
        .setConsumer(new DelegatingProgressBarConsumer(shell::draw, width))
        .build()
        .stepTo(done);
  }

  /** Returns -1 if an input is a pipe. */
  private long totalBytes() {
    return inputs.stream().allMatch(Input::isRegularFile)
        ? inputs.stream().mapToLong(name -> Path.of(name).toFile().length()).sum()
        : -1;
  }

  /** Erases the bar, and shows it no more. */
  public synchronized void hide() {
    wanted = false;
    if (bar != null) {
      bar.close();
      bar = null;
      shell.draw("");
    }
  }

  @Override
  public void close() {
    hide();
  }
}
