package org.splicesig.cli.io;

import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.splicesig.Bundle;

/** What many commands do with their options. */
public final class Options {
  private Options() {}

  /** Passes on an option's value, unless the option was left out. */
  public static <T> void ifGiven(@Nullable T value, Consumer<T> setter) {
    if (value != null) {
      setter.accept(value);
    }
  }

  /** Refuses two options if {@code both} were given. */
  public static void refuseTogether(String one, String other, boolean both, String remedy)
      throws CommandException {
    if (both) {
      throw new CommandException(one + " cannot be combined with " + other, remedy);
    }
  }

  /** Returns the value of {@code --bundle}, if a bundle can cover that many lines. */
  public static int bundleLines(long lines) throws CommandException {
    if (lines < 1 || lines > Bundle.MAX_MESSAGES) {
      throw new CommandException(
          "--bundle takes 1 to " + Bundle.MAX_MESSAGES + " lines, not " + lines,
          "Try 256. One changed line fails its whole bundle.");
    }
    return (int) lines;
  }

  /** Names a file after another, with one suffix in place of the other. */
  public static Path beside(String file, String suffix, String replacement, String option)
      throws CommandException {
    if (file.equals(Input.STDIN)) {
      throw new CommandException(
          "no " + replacement + " can go beside standard input", "Name one with " + option + ".");
    }
    return Path.of(
        (file.endsWith(suffix) ? file.substring(0, file.length() - suffix.length()) : file)
            + replacement);
  }
}
