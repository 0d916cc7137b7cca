package org.splicesig.cli.io;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.splicesig.grpc.SplicesigClient;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The arguments that say how to reach a server. Nothing of gRPC loads until {@link #open}. */
public final class ServerOptions {
  private static final String TOKEN_VARIABLE = "SPLICESIG_TOKEN";

  private static final Duration FIRST_ANSWER = Duration.ofSeconds(10);
  private static final Duration RETRYING = Duration.ofSeconds(30);

  @Option(
      names = "--server",
      paramLabel = "HOST:PORT",
      description = "Use this service. Any token comes from SPLICESIG_TOKEN or --token-file.")
  private @Nullable String address;

  @Mixin private ConnectionOptions connection = new ConnectionOptions();

  public boolean isGiven() {
    return address != null;
  }

  /** Refuses options that do not go together. */
  public void check() throws CommandException {
    connection.check("--server", isGiven());
  }

  /** The same, for a command with another option that names somebody to connect to. */
  public void checkOr(String other, boolean given) throws CommandException {
    refuse(other, given, "Choose one.");
    connection.check("--server or " + other, isGiven() || given);
  }

  public ConnectionOptions connection() {
    return connection;
  }

  /** Refuses an option that has no meaning without a server. */
  public void require(String option, boolean given) throws CommandException {
    if (given && !isGiven()) {
      throw new CommandException(option + " needs --server", "Name the server, or leave it out.");
    }
  }

  /** Refuses an option that has no meaning with one. */
  public void refuse(String option, boolean given, String remedy) throws CommandException {
    if (given && isGiven()) {
      throw new CommandException(option + " cannot be combined with --server", remedy);
    }
  }

  /** Opens something on a server that has answered, so that a wrong address is not retried. */
  public <T> T open(Shell shell, Function<SplicesigClient, T> opener) throws IOException {
    try {
      SplicesigClient client =
          connection
              .read(shell, token(shell))
              .apply(SplicesigClient.at(Objects.requireNonNull(address)));
      ping(client.timeout(FIRST_ANSWER));
      return opener.apply(client.timeout(RETRYING));
    } catch (UncheckedIOException e) {
      throw ConnectionOptions.unreadable(e);
    } catch (IllegalArgumentException e) {
      throw new CommandException(
          String.valueOf(e.getMessage()), "See --server, --tls and --token-file in --help.");
    }
  }

  private static @Nullable String token(Shell shell) {
    String token = shell.variable(TOKEN_VARIABLE);
    return token == null || token.isEmpty() ? null : token.strip();
  }

  private static void ping(SplicesigClient client) throws CommandException {
    try {
      client.ping();
    } catch (IOException e) {
      throw new CommandException(
          "cannot use the server at " + e.getMessage(),
          "Check that it is running, whether it uses TLS, and the token or certificate.");
    }
  }
}
