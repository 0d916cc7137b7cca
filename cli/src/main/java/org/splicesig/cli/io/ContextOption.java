package org.splicesig.cli.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.splicesig.Message;
import picocli.CommandLine.Option;

/** The option that gives the messages' context. */
public final class ContextOption {
  @Option(
      names = "--context",
      paramLabel = "TEXT",
      description = "The purpose, up to 255 bytes. Signer and verifier must give the same.")
  private String context = "";

  /** Returns the context, which is empty if none was given, or refuses one that is too long. */
  public byte[] bytes() throws CommandException {
    byte[] bytes = context.getBytes(UTF_8);
    if (bytes.length > Message.MAX_CONTEXT_BYTES) {
      throw new CommandException(
          "--context has " + bytes.length + " bytes",
          "Shorten it to " + Message.MAX_CONTEXT_BYTES + " bytes of UTF-8.");
    }
    return bytes;
  }
}
