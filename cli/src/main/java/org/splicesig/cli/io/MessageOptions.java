package org.splicesig.cli.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.splicesig.Message;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options that name the messages and their context, for both sign and verify. */
public final class MessageOptions {
  @Parameters(paramLabel = "FILE", description = "Each is one message; - is standard input.")
  private List<String> files = new ArrayList<>();

  @Option(
      names = "--lines",
      paramLabel = "FILE",
      description = "Each line is one message: its exact bytes without the LF.")
  private @Nullable String lines;

  @Option(
      names = "--context",
      paramLabel = "TEXT",
      description = "The purpose, up to 255 bytes. Signer and verifier must give the same.")
  private String context = "";

  /** Refuses arguments that name no messages, or name them in two ways. */
  public void check() throws CommandException {
    if (files.isEmpty() == (lines == null)) {
      throw new CommandException(
          lines == null ? "no input was given" : "--lines cannot be combined with other files",
          "Give either FILE... or --lines FILE; - is standard input.");
    }
    int bytes = context.getBytes(UTF_8).length;
    if (bytes > Message.MAX_CONTEXT_BYTES) {
      throw new CommandException(
          "--context has " + bytes + " bytes",
          "Shorten it to " + Message.MAX_CONTEXT_BYTES + " bytes of UTF-8.");
    }
  }

  /** Returns the file of lines, or null if the messages are whole files. */
  public @Nullable String lines() {
    return lines;
  }

  /** Returns the files, without any that is another's signature or receipt. */
  public List<String> files(Shell shell, CompanionKind companion) {
    return companion.removeFrom(files, shell);
  }

  public boolean hasContext() {
    return !context.isEmpty();
  }

  /** Returns a function that adds the {@code --context} to a message. */
  public UnaryOperator<Message> context() {
    byte[] bytes = context.getBytes(UTF_8);
    return bytes.length == 0 ? message -> message : message -> message.withContext(bytes);
  }
}
