package org.splicesig.cli.keys;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.Exit;
import org.splicesig.cli.io.Input;
import org.splicesig.cli.io.Json;
import org.splicesig.cli.io.Shell;
import org.splicesig.cli.io.Text;
import org.splicesig.keys.Algorithm;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.VerifyingKey;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Makes a key pair. */
@Command(
    name = "keygen",
    description = "Make a key pair: NAME.key, for its owner only, and NAME.pub.",
    footer = {
      "%nNeither file is ever overwritten.",
      "%nExamples:",
      "  splicesig keygen --out alice",
      "  splicesig keygen --algorithm ml-dsa-65 --encrypt --out release"
    })
public final class KeygenCommand implements Callable<Integer> {
  private final Shell shell;

  @Option(
      names = "--out",
      paramLabel = "NAME",
      required = true,
      description = "The files' path, without .key or .pub.")
  private String name = "";

  @Option(
      names = "--algorithm",
      paramLabel = "NAME",
      description = {
        "ed25519 (the default), p256, p384, secp256k1,",
        "rsa-2048, rsa-3072, rsa-4096, dsa-2048,",
        "ml-dsa-44, ml-dsa-65 or ml-dsa-87."
      })
  private String algorithmName = Algorithm.ED25519.toString();

  @Option(
      names = "--encrypt",
      description = "Encrypt NAME.key, with a passphrase from SPLICESIG_PASSPHRASE or a prompt.")
  private boolean encrypt;

  @Option(names = "--json", description = "Print the result as JSON.")
  private boolean json;

  public KeygenCommand(Shell shell) {
    this.shell = shell;
  }

  @Override
  public Integer call() throws IOException {
    Algorithm algorithm = algorithm();
    if (name.isEmpty() || name.endsWith("/") || name.equals(Input.STDIN)) {
      throw new CommandException(
          "--out needs a name for the files, not '" + name + "'", "Try --out keys/alice.");
    }
    Path secret = Path.of(name + ".key");
    Path pub = Path.of(name + ".pub");
    // Creating a file checks this too, but only after a prompt and a slow key's generation.
    for (Path file : List.of(secret, pub)) {
      if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
        throw exists(file);
      }
    }
    char[] passphrase = encrypt ? Passphrases.choose(shell, secret.toString()) : new char[0];
    SigningKey key = SigningKey.generate(algorithm);
    try {
      write(key, secret, pub, passphrase);
    } finally {
      Arrays.fill(passphrase, '\0');
    }
    if (!encrypt && shell.variable(Passphrases.VARIABLE) != null) {
      shell.note(secret + " is not encrypted: " + Passphrases.VARIABLE + " needs --encrypt");
    }
    print(key.publicKey(), secret.toString(), pub.toString());
    return Exit.OK;
  }

  private Algorithm algorithm() throws CommandException {
    try {
      return Algorithm.parse(algorithmName);
    } catch (IllegalArgumentException e) {
      throw new CommandException(String.valueOf(e.getMessage()), "");
    }
  }

  private void write(SigningKey key, Path secret, Path pub, char[] passphrase) throws IOException {
    try {
      if (encrypt) {
        KeyFiles.write(key, secret, passphrase);
      } else {
        KeyFiles.write(key, secret);
      }
    } catch (IOException e) {
      throw notWritten(secret, e);
    }
    try {
      KeyFiles.write(key.publicKey(), pub);
    } catch (IOException e) {
      Files.delete(secret);
      throw notWritten(pub, e);
    }
  }

  private static CommandException notWritten(Path file, IOException e) {
    return e instanceof FileAlreadyExistsException
        ? exists(file)
        : CommandException.writing(file.toString(), e);
  }

  private static CommandException exists(Path file) {
    return new CommandException(
        file + " already exists, and keys are never overwritten",
        "Choose another --out, or move the file away.");
  }

  private void print(VerifyingKey key, String secret, String pub) throws IOException {
    if (json) {
      JsonGenerator out = Json.begin(shell);
      out.writeStringField("key_id", key.id().toString());
      out.writeStringField("algorithm", key.algorithm());
      out.writeStringField("private_key_file", secret);
      out.writeStringField("public_key_file", pub);
      out.writeBooleanField("encrypted", encrypt);
      Json.end(out);
    } else {
      shell.println("key id:      " + key.id() + " (" + key.algorithm() + ")");
      shell.println("private key: " + Text.printable(secret) + (encrypt ? " (encrypted)" : ""));
      shell.println("public key:  " + Text.printable(pub));
    }
  }
}
