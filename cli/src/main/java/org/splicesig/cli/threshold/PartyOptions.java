package org.splicesig.cli.threshold;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.Options;
import org.splicesig.cli.io.Shell;
import org.splicesig.cli.keys.KeyLoader;
import org.splicesig.threshold.ThresholdIdentity;
import org.splicesig.threshold.ThresholdRoster;
import picocli.CommandLine.Option;

/** The options that say which party this is. */
final class PartyOptions {
  @Option(
      names = "--key",
      paramLabel = "KEY",
      description = "Its identity. Any passphrase comes from SPLICESIG_PASSPHRASE or a prompt.")
  private @Nullable String key;

  @Option(names = "--roster", paramLabel = "FILE", description = "The group's roster.")
  private @Nullable String roster;

  @Option(
      names = "--share",
      paramLabel = "FILE",
      description = "Its share (default: north.share, for north.key).")
  private @Nullable Path share;

  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      description = "Listen here (default: its address in the roster).")
  @Nullable String listen;

  /** A call to the library, whose failures {@link #explained} converts. */
  interface Action {
    void run() throws IOException, InterruptedException;
  }

  boolean isGiven() {
    return key != null || roster != null || share != null || listen != null;
  }

  String rosterFile() throws CommandException {
    return required(roster);
  }

  ThresholdRoster roster(Shell shell) throws IOException {
    return KeyLoader.load(shell, rosterFile(), (content, none) -> ThresholdRoster.parse(content));
  }

  ThresholdIdentity identity(Shell shell) throws IOException {
    return KeyLoader.secret(shell, required(key), ThresholdIdentity::parse);
  }

  Path share() throws CommandException {
    return share != null ? share : Options.beside(required(key), ".key", ".share", "--share");
  }

  private static String required(@Nullable String value) throws CommandException {
    if (value == null) {
      throw new CommandException(
          "a party needs both --key and --roster",
          "Make them with 'splicesig threshold identity' and 'splicesig threshold roster'.");
    }
    return value;
  }

  /** Runs the action, and converts I/O errors and refused arguments to messages for the user. */
  static void explained(Action action) throws IOException, InterruptedException {
    try {
      action.run();
    } catch (CommandException e) {
      throw e;
    } catch (UncheckedIOException e) {
      throw e.getCause();
    } catch (FileAlreadyExistsException e) {
      throw new CommandException(
          e.getFile() + " already exists, and a party's files are never overwritten",
          "Choose another --share, or move the old share, bans, checks and journal away together.");
    } catch (FileSystemException e) {
      throw CommandException.using(String.valueOf(e.getFile()), e);
    } catch (IOException | IllegalArgumentException e) {
      throw CommandException.ofLines(String.valueOf(e.getMessage()));
    }
  }
}
