package org.splicesig.cli.io;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The person at the keyboard, if there is one. */
public interface Terminal {
  /** Returns the width of standard error, or 0 if it is no terminal. */
  int columns();

  /** Returns whether standard output is a terminal. */
  boolean showsOutput();

  /** Asks for a line without echoing it. Returns null if there is nobody to ask, or no answer. */
  char @Nullable [] askSecret(String prompt) throws IOException;
}
