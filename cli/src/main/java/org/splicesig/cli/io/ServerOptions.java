package org.splicesig.cli.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.splicesig.grpc.SplicesigClient;
import picocli.CommandLine.Option;

/** The arguments that say how to reach a server. Nothing of gRPC loads until {@link #open}. */
public final class ServerOptions {
  private static final String TOKEN_VARIABLE = "SPLICESIG_TOKEN";

  /** Over what a server takes in its headers. */
  private static final int TOKEN_BYTES = 16 << 10;

  private static final Duration FIRST_ANSWER = Duration.ofSeconds(10);
  private static final Duration RETRYING = Duration.ofSeconds(30);

  @Option(
      names = "--server",
      paramLabel = "HOST:PORT",
      description = "Use this service. Any token comes from SPLICESIG_TOKEN or --token-file.")
  private @Nullable String address;

  @Option(names = "--tls", description = "Connect with TLS. --ca and --cert imply it.")
  private boolean tls;

  @Option(names = "--ca", paramLabel = "FILE", description = "Trust only these authorities.")
  private @Nullable String ca;

  @Option(names = "--cert", paramLabel = "FILE", description = "This client's certificate.")
  private @Nullable String certificate;

  @Option(names = "--cert-key", paramLabel = "FILE", description = "That certificate's key.")
  private @Nullable String certificateKey;

  @Option(names = "--token-file", paramLabel = "FILE", description = "Holds a bearer token.")
  private @Nullable String tokenFile;

  @Option(names = "--insecure", description = "Let a token go beyond loopback without TLS.")
  private boolean insecure;

  public boolean isGiven() {
    return address != null;
  }

  /** Refuses options that do not go together. */
  public void check() throws CommandException {
    require("--tls", tls);
    require("--ca", ca != null);
    require("--cert", certificate != null);
    require("--cert-key", certificateKey != null);
    require("--token-file", tokenFile != null);
    require("--insecure", insecure);
    if ((certificate == null) != (certificateKey == null)) {
      throw new CommandException("--cert and --cert-key go together", "Give both, or neither.");
    }
    if (insecure && (tls || ca != null || certificate != null)) {
      throw new CommandException(
          "--insecure cannot be combined with TLS", "To trust a server's certificate, use --ca.");
    }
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
    PrintableLog.install();
    try {
      SplicesigClient client = client(token(shell));
      ping(client.timeout(FIRST_ANSWER));
      return opener.apply(client.timeout(RETRYING));
    } catch (UncheckedIOException e) {
      throw new CommandException(
          e.getMessage() + ": " + CommandException.reason(Objects.requireNonNull(e.getCause())),
          "Check the path and its permissions.");
    } catch (IllegalArgumentException e) {
      throw new CommandException(
          String.valueOf(e.getMessage()), "See --server, --tls and --token-file in --help.");
    }
  }

  private SplicesigClient client(@Nullable String token) {
    SplicesigClient client = SplicesigClient.at(Objects.requireNonNull(address));
    if (tls) {
      client.tls();
    }
    if (ca != null) {
      client.tls(Path.of(ca));
    }
    if (certificate != null && certificateKey != null) {
      client.clientCertificate(Path.of(certificate), Path.of(certificateKey));
    }
    if (insecure) {
      client.allowPlaintextToken();
    }
    return token == null ? client : client.token(token);
  }

  private @Nullable String token(Shell shell) throws IOException {
    if (tokenFile == null) {
      String token = shell.variable(TOKEN_VARIABLE);
      return token == null || token.isEmpty() ? null : token.strip();
    }
    try (Input input = shell.open(tokenFile)) {
      return new String(input.readNBytes(TOKEN_BYTES), UTF_8).strip();
    }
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
