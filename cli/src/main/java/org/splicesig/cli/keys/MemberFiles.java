package org.splicesig.cli.keys;

import java.io.IOException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.Shell;
import org.splicesig.internal.io.Wording;
import picocli.CommandLine.Option;

/** The options that name a new group member. Also writes its key and member files. */
public final class MemberFiles {
  @Option(
      names = "--name",
      paramLabel = "NAME",
      required = true,
      description = "The member's name: up to 32 letters, digits and . _ @ -")
  private String name = "";

  @Option(
      names = "--out",
      paramLabel = "PREFIX",
      description = "The files' path, without .key or .member (default: NAME).")
  private @Nullable String prefix;

  @Option(
      names = "--encrypt",
      description = "Encrypt PREFIX.key, with a passphrase from SPLICESIG_PASSPHRASE or a prompt.")
  private boolean encrypt;

  /** Creates the member for {@code --name}, and explains an invalid name or address. */
  public <M> M member(Function<String, M> named) throws CommandException {
    try {
      return named.apply(name);
    } catch (IllegalArgumentException e) {
      throw new CommandException(e, "Try --name north --address north.example:7443.");
    }
  }

  public void write(
      Shell shell,
      Object member,
      KeyPairFiles.Writer plain,
      KeyPairFiles.EncryptingWriter encrypted,
      KeyPairFiles.Writer publicHalf)
      throws IOException {
    KeyPairFiles files = KeyPairFiles.named(prefix == null ? name : prefix, ".member");
    files.write(shell, encrypt, plain, encrypted, publicHalf);
    shell.println("member:      " + member);
    shell.println(
        "private key: " + Wording.printable(files.secret() + (encrypt ? " (encrypted)" : "")));
    shell.println("member file: " + Wording.printable(files.pub().toString()));
  }
}
