package org.splicesig.cli.io;

import java.io.Flushable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntConsumer;

/** An unbuffered file or standard input, whose errors include its name. Not thread-safe. */
public final class Input extends InputStream {
  /** The argument that stands for standard input. */
  public static final String STDIN = "-";

  private final String name;
  private final InputStream source;
  private final boolean owned;
  private Flushable beforeRead = () -> {};
  private IntConsumer afterRead = bytes -> {};
  private boolean ended;

  private Input(String name, InputStream source, boolean owned) {
    this.name = name;
    this.source = source;
    this.owned = owned;
  }

  static Input standard(InputStream stdin) {
    return new Input("standard input", stdin, false);
  }

  static Input file(String name) throws CommandException {
    if (name.isEmpty()) {
      throw new CommandException(
          "a file's name is empty", "Check the shell variable that gave it.");
    }
    if (Files.isDirectory(Path.of(name))) {
      throw new CommandException(
          "cannot read " + name + ": it is a directory", "Name the files inside it.");
    }
    try {
      return new Input(name, Files.newInputStream(Path.of(name)), true);
    } catch (IOException e) {
      throw CommandException.reading(name, e);
    }
  }

  /** Returns whether the name is a regular file, which never stalls and can be read twice. */
  public static boolean isRegularFile(String name) {
    return !name.equals(STDIN) && Files.isRegularFile(Path.of(name));
  }

  /** Returns the name to use in error messages. */
  public String name() {
    return name;
  }

  /** Flushes {@code output} before each read, so that a stalled pipe holds back no result. */
  public void beforeRead(Flushable output) {
    beforeRead = output;
  }

  void afterRead(IntConsumer listener) {
    afterRead = listener;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return readNBytes(one, 0, 1) == 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    // Reading a terminal again after its end would wait for a second Ctrl-D.
    if (ended) {
      return -1;
    }
    beforeRead.flush();
    int count;
    try {
      count = source.read(buffer, offset, length);
    } catch (IOException e) {
      throw CommandException.reading(name, e);
    }
    ended = count < 0;
    afterRead.accept(Math.max(count, 0));
    return count;
  }

  @Override
  public void close() throws IOException {
    if (owned) {
      source.close();
    }
  }
}
