package org.splicesig.cli.bundle;

import static java.nio.file.StandardOpenOption.CREATE_NEW;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.Queue;
import org.splicesig.Message;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.CompanionKind;
import org.splicesig.cli.io.MessageLineReader;
import org.splicesig.internal.io.Wording;

/**
 * Writes line N as the file {@code PREFIX-N}, with its signature beside it, and writes over
 * nothing. A line is written as it is read, before its bundle can be checked, so closing removes
 * each one that got no signature.
 */
final class LineFiles implements Closeable {
  private static final String SUFFIX = CompanionKind.SIGNATURE.suffix();

  private final String prefix;
  private final Queue<Long> unsigned = new ArrayDeque<>();
  private long signed;
  private String lastName = "";

  LineFiles(String prefix) throws CommandException {
    if (prefix.isEmpty() || prefix.equals("-") || prefix.endsWith("/")) {
      throw new CommandException(
          "--out needs a name", "With --out evidence, line 7 goes to evidence-7.");
    }
    this.prefix = prefix;
  }

  /** Copies the reader's current line, and returns it as a message. */
  Message writeLine(long number, MessageLineReader line) throws CommandException {
    String name = name(number);
    try (OutputStream out = Files.newOutputStream(Path.of(name), CREATE_NEW)) {
      unsigned.add(number);
      return line.message(out::write);
    } catch (IOException e) {
      throw explain(name, e);
    }
  }

  /** Writes the signature of the earliest line that has none. */
  void writeSignature(byte[] signature) throws CommandException {
    lastName = name(unsigned.element());
    try {
      String text = Base64.getEncoder().encodeToString(signature) + "\n";
      Files.writeString(Path.of(lastName + SUFFIX), text, CREATE_NEW);
    } catch (IOException e) {
      throw explain(lastName + SUFFIX, e);
    }
    unsigned.remove();
    signed++;
  }

  String summary() {
    return Wording.printable(
        signed == 1
            ? "Wrote " + lastName + " and " + lastName + SUFFIX
            : "Wrote " + signed + " lines as " + prefix + "-N, each with its " + SUFFIX + " file");
  }

  private String name(long number) {
    return prefix + "-" + number;
  }

  private static CommandException explain(String name, IOException e) {
    if (e instanceof FileAlreadyExistsException) {
      return new CommandException(
          name + " already exists, and was kept", "Move it away, or give another --out.");
    }
    return e instanceof CommandException reading ? reading : CommandException.writing(name, e);
  }

  @Override
  public void close() throws IOException {
    for (long number : unsigned) {
      Files.deleteIfExists(Path.of(name(number)));
    }
  }
}
