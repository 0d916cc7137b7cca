package org.splicesig.cli.io;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.splicesig.grpc.PlaintextException;
import org.splicesig.grpc.SplicesigClient;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that say how to reach a server. No gRPC class loads until {@link #open}. */
public final class ServerOptions {
  private static final String TOKEN_VARIABLE = "SPLICESIG_TOKEN";

  private static final Duration FIRST_ANSWER = Duration.ofSeconds(10);
  private static final Duration RETRYING = Duration.ofSeconds(30);

  @Option(
      names = "--server",
      paramLabel = "HOST:PORT",
      description = "Use this service. The token of your own local server is found unaided.")
  private @Nullable String address;

  @Mixin private ConnectionOptions connection = new ConnectionOptions();

  public boolean isGiven() {
    return address != null;
  }

  /** Refuses options that do not go together. */
  public void check() throws CommandException {
    connection.check("--server", isGiven());
  }

  /** As {@link #check}, where the option {@code other} is an alternative to a server. */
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

  /** Refuses an option that has no meaning with a server. */
  public void refuse(String option, boolean given, String remedy) throws CommandException {
    Options.refuseTogether(option, "--server", given && isGiven(), remedy);
  }

  /**
   * Applies {@code opener} to a client of the signing service, then pings the service, so that a
   * wrong address fails without 30 seconds of retries.
   */
  public <T> T open(Shell shell, Function<SplicesigClient, T> opener) throws IOException {
    return open(shell, token(shell), "the token or certificate.", opener);
  }

  /**
   * As {@link #open}, for a server that may be a witness run by somebody else. {@code
   * SPLICESIG_TOKEN} is not sent, since a witness could falsely claim to be the signing service.
   */
  public <T> T openGroupMember(Shell shell, Function<SplicesigClient, T> opener)
      throws IOException {
    return open(shell, null, "--token-file or --cert. " + TOKEN_VARIABLE + " is not sent.", opener);
  }

  private <T> T open(
      Shell shell,
      @Nullable String usualToken,
      String credentials,
      Function<SplicesigClient, T> opener)
      throws IOException {
    try {
      SplicesigClient client =
          connection
              .read(shell, usualToken)
              .apply(SplicesigClient.at(Objects.requireNonNull(address)));
      // Opening connects to nothing, so unsafe settings are refused before anything is sent.
      T opened = opener.apply(client.timeout(RETRYING));
      try {
        client.timeout(FIRST_ANSWER).ping();
      } catch (IOException e) {
        close(opened);
        throw new CommandException(
            "cannot use the server at " + e.getMessage(),
            "Check that it is running, whether it uses TLS, and " + credentials);
      }
      client.timeout(RETRYING);
      return opened;
    } catch (UncheckedIOException e) {
      throw ConnectionOptions.unreadable(e);
    } catch (PlaintextException e) {
      throw ConnectionOptions.plaintext(e);
    } catch (IllegalArgumentException e) {
      throw new CommandException(e, "See --server, --tls and --token-file in --help.");
    }
  }

  private static @Nullable String token(Shell shell) {
    String token = shell.variable(TOKEN_VARIABLE);
    return token == null || token.isEmpty() ? null : token.strip();
  }

  private static void close(@Nullable Object opened) {
    try {
      if (opened instanceof AutoCloseable closeable) {
        closeable.close();
      }
    } catch (Exception unused) {
      // Nothing has used it yet, and the failed ping is the error to report.
    }
  }
}
