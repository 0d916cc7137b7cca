package org.splicesig.cli.io;

import java.io.ByteArrayOutputStream;
import java.io.Console;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/**
 * This process's terminal. Java's {@link Console} is absent once input or output is redirected, as
 * it usually is here, so the launcher says which streams are terminals and prompts use /dev/tty.
 */
final class SystemTerminal implements Terminal {
  private static final File TTY = new File("/dev/tty");

  private final Charset charset = Shell.localeCharset();

  @Override
  public int columns() {
    return Integer.getInteger("splicesig.stderr.columns", 0);
  }

  @Override
  public boolean showsOutput() {
    return Boolean.getBoolean("splicesig.stdout.terminal");
  }

  @Override
  @SuppressWarnings("SystemConsoleNull") // It can be null on Java 17, and again on 25.
  public char @Nullable [] askSecret(String prompt) throws IOException {
    if (!TTY.exists()) {
      Console console = System.console();
      return console == null ? null : console.readPassword("%s", prompt);
    }
    try (RandomAccessFile tty = new RandomAccessFile(TTY, "rw")) {
      String settings = stty("-g");
      Thread onInterrupt = new Thread(() -> restore(settings));
      Runtime.getRuntime().addShutdownHook(onInterrupt);
      try {
        stty("-echo");
        tty.write(prompt.getBytes(charset));
        return readLine(tty);
      } finally {
        restore(settings);
        try {
          Runtime.getRuntime().removeShutdownHook(onInterrupt);
        } catch (IllegalStateException exiting) {
          // The hook only restores the settings again.
        }
        tty.write('\n');
      }
    } catch (FileNotFoundException noControllingTerminal) {
      return null;
    }
  }

  private char @Nullable [] readLine(RandomAccessFile tty) throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    for (int b; (b = tty.read()) != '\n'; line.write(b)) {
      if (b < 0) {
        return null;
      }
    }
    String text = line.toString(charset);
    TerminalText.requireIntact(text, "the passphrase");
    return text.toCharArray();
  }

  private void restore(String settings) {
    try {
      stty(settings);
    } catch (IOException e) {
      // The terminal has gone, and its settings with it.
    }
  }

  private String stty(String argument) throws IOException {
    Process stty =
        new ProcessBuilder("stty", argument)
            .redirectInput(TTY)
            .redirectError(Redirect.DISCARD)
            .start();
    String output = new String(stty.getInputStream().readAllBytes(), charset).strip();
    if (stty.onExit().join().exitValue() != 0) {
      throw new CommandException(
          "cannot turn off the terminal's echo", "Set SPLICESIG_PASSPHRASE instead.");
    }
    return output;
  }
}
