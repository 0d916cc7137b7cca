package org.splicesig.cli.io;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** A progress bar, shown only on a terminal and only after 500 ms of work. Thread-safe. */
public final class Progress implements AutoCloseable {
  private static final Duration DELAY = Duration.ofMillis(500);

  private final Shell shell;
  private final String task;
  private final Consumer<ProgressBarBuilder> scale;
  private final long startedAt = System.nanoTime();
  private boolean wanted;
  private long done;
  private @Nullable ProgressBar bar;

  /** Counts the bytes of some inputs. */
  public Progress(Shell shell, String task, List<String> inputs) {
    this(shell, task, builder -> inBytes(builder, totalBytes(inputs)));
  }

  /** Counts messages, whose number is -1 if it is not known. */
  public Progress(Shell shell, String task, long messages) {
    this(shell, task, builder -> builder.setInitialMax(messages));
  }

  private Progress(Shell shell, String task, Consumer<ProgressBarBuilder> scale) {
    this.shell = shell;
    this.task = task;
    this.scale = scale;
    wanted = shell.terminal().columns() > 0;
  }

  /** Makes reads from {@code input} advance the bar, and returns {@code input}. */
  public Input track(Input input) {
    input.afterRead(this::advance);
    return input;
  }

  public synchronized void advance(int amount) {
    done += amount;
    if (bar != null) {
      bar.stepTo(done);
    } else if (wanted && System.nanoTime() - startedAt > DELAY.toNanos()) {
      bar = show();
    }
  }

  private ProgressBar show() {
    ProgressBarBuilder builder = new ProgressBarBuilder();
    scale.accept(builder);
    int width = shell.terminal().columns() - 1;
    return builder
        .setTaskName(task)
        .setStyle(ProgressBarStyle.ASCII)
        .setUpdateIntervalMillis(200)
        .setConsumer(new DelegatingProgressBarConsumer(shell::draw, width))
        .build()
        .stepTo(done);
  }

  private static void inBytes(ProgressBarBuilder builder, long total) {
    boolean large = total < 0 || total >= 10_000_000;
    builder.setInitialMax(total).setUnit(large ? " MB" : " kB", large ? 1_000_000 : 1_000);
  }

  /** Returns -1 if an input is a pipe. */
  private static long totalBytes(List<String> inputs) {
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
