package org.splicesig.cli.io;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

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
  public static void refuseTogether(String one, String other, boolean both, String remedy) throws CommandException {
    if (both) {
      throw new CommandException(one + " cannot be combined with " + other, remedy);
    }
  }
}
