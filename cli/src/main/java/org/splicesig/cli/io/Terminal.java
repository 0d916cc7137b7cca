package org.splicesig.cli.io;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The user's terminal, if there is one. */
public interface Terminal {
  /** Returns the width of standard error in columns, or 0 if it is not a terminal. */
  int columns();

  /** Returns whether standard output is a terminal. */
  boolean showsOutput();

  /** Prompts for a line without echo. Returns null with no terminal, or at end of input. */
  char @Nullable [] askSecret(String prompt) throws IOException;
}
