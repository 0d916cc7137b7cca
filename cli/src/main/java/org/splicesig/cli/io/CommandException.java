package org.splicesig.cli.io;

import java.io.IOException;
import java.util.concurrent.CompletionException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.splicesig.SignException;
import org.splicesig.UndecidedException;
import org.splicesig.internal.io.Failures;

/** A failure in the user's terms: one line of cause and one of remedy. */
public final class CommandException extends IOException {
  private static final long serialVersionUID = 1;

  private final String remedy;

  /** Either text may contain user input, since control characters are escaped on printing. */
  public CommandException(String cause, String remedy) {
    super(cause);
    this.remedy = remedy;
  }

  /** Takes the cause from a library's exception. */
  public CommandException(Exception cause, String remedy) {
    this(String.valueOf(cause.getMessage()), remedy);
  }

  public String remedy() {
    return remedy;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }

  /** Splits a library's message: its first line is the cause, and the rest is the remedy. */
  public static CommandException ofLines(String message) {
    return new CommandException(
        message.lines().findFirst().orElse(""),
        message.lines().skip(1).collect(Collectors.joining(" ")));
  }

  public static CommandException reading(String name, IOException e) {
    return new CommandException(
        "cannot read " + name + ": " + Failures.reason(e), "Check the path and its permissions.");
  }

  public static CommandException writing(String name, IOException e) {
    return new CommandException(
        "cannot write " + name + ": " + Failures.reason(e),
        "Check that its directory exists, is writable and has space.");
  }

  /** Explains a failure that could have come from either reading or writing the file. */
  public static CommandException using(String name, IOException e) {
    return new CommandException(
        "cannot use " + name + ": " + Failures.reason(e),
        "Check the path and its permissions, and that its directory is writable and has space.");
  }

  /** Converts any throwable to a cause and a remedy. */
  public static CommandException of(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof OutOfMemoryError) {
        return outOfMemory(cause.getMessage(), Runtime.getRuntime().maxMemory());
      }
    }
    if (failure instanceof CompletionException && failure.getCause() != null) {
      return of(failure.getCause());
    }
    if (failure instanceof CommandException known) {
      return known;
    }
    if ((failure instanceof SignException e && e.reason() == SignException.Reason.DENIED)
        || (failure instanceof UndecidedException u
            && u.reason() == UndecidedException.Reason.DENIED)) {
      return new CommandException(
          "the server refused: " + failure.getMessage(),
          "Check the credentials, the key's or signer's name, the context, and the server's version.");
    }
    if (failure instanceof SignException) {
      return new CommandException("signing stopped: " + failure.getMessage(), "Try again.");
    }
    if (failure instanceof UndecidedException) {
      return new CommandException(
          "no verdict was reached: " + failure.getMessage(),
          "The message is neither valid nor rejected. Try again.");
    }
    return new CommandException(
        "unexpected failure: " + failure, "Please report this, with the command that you ran.");
  }

  /** Names the memory limit that the error's message points to, and suggests a higher one. */
  static CommandException outOfMemory(@Nullable String message, long heapBytes) {
    if (message == null || message.startsWith("Java heap") || message.startsWith("GC overhead")) {
      return new CommandException("out of memory", giveMore("-Xmx", heapBytes));
    }
    // Matches both the JDK's and Netty's message about direct memory.
    Matcher direct = Pattern.compile("direct .*(?:limit|max): ([0-9]{1,18})").matcher(message);
    return direct.find()
        ? new CommandException(
            "out of memory for network buffers",
            giveMore("-XX:MaxDirectMemorySize=", Long.parseLong(direct.group(1))))
        : new CommandException(
            "out of memory: " + message, "Raise that limit, in JAVA_OPTS or in the system.");
  }

  private static String giveMore(String option, long presentBytes) {
    long mebibytes = 256;
    while (mebibytes < 2 * (presentBytes >> 20)) {
      mebibytes *= 2;
    }
    return "Give Java more, for example with JAVA_OPTS=" + option + mebibytes + "m.";
  }
}
