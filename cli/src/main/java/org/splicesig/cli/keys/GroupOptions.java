package org.splicesig.cli.keys;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.ConnectionOptions;
import org.splicesig.cli.io.Shell;
import org.splicesig.cosign.WitnessGroup;
import org.splicesig.grpc.PlaintextException;
import picocli.CommandLine.Option;

/** The argument that makes a command the leader of a witness group. */
public final class GroupOptions {
  public static final String OPTION = "--roster";

  @Option(
      names = OPTION,
      paramLabel = "FILE",
      description =
          "Lead this group of witnesses, with the authority's --key. The TLS options and"
              + " --token-file then apply to them.")
  private @Nullable String roster;

  public boolean isGiven() {
    return roster != null;
  }

  /** Refuses {@code --roster} without the authority's {@code --key}. */
  public void check(@Nullable String key) throws CommandException {
    if (isGiven() && key == null) {
      throw new CommandException(
          OPTION + " needs --key", "Name the private key of the roster's first member.");
    }
  }

  /** Opens the group. The caller must close it. */
  public WitnessGroup open(Shell shell, String key, ConnectionOptions connection)
      throws IOException {
    try {
      return WitnessGroup.builder(
              KeyLoader.roster(shell, Objects.requireNonNull(roster)),
              KeyLoader.witnessKey(shell, key))
          // A token in the environment is for a signing service, and no witness should see it.
          .connectWith(connection.read(shell, null))
          .build();
    } catch (UncheckedIOException e) {
      throw ConnectionOptions.unreadable(e);
    } catch (PlaintextException e) {
      throw ConnectionOptions.plaintext(e);
    } catch (IllegalArgumentException e) {
      throw CommandException.ofLines(String.valueOf(e.getMessage()));
    }
  }
}
