package org.splicesig.cli.io;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.splicesig.grpc.PlaintextException;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.internal.io.Failures;
import org.splicesig.internal.io.TextInput;
import picocli.CommandLine.Option;

/** The arguments that give the TLS and credentials for a server, or for a group's witnesses. */
public final class ConnectionOptions {
  /** The most that is read from a token file: more than a server accepts in its headers. */
  private static final int TOKEN_BYTES = 16 << 10;

  @Option(names = "--tls", description = "Connect with TLS. --ca and --cert imply it.")
  private boolean tls;

  @Option(names = "--ca", paramLabel = "FILE", description = "Trust only these authorities.")
  private @Nullable String ca;

  @Option(names = "--cert", paramLabel = "FILE", description = "This client's certificate.")
  private @Nullable String certificate;

  @Option(names = "--cert-key", paramLabel = "FILE", description = "That certificate's key.")
  private @Nullable String certificateKey;

  @Option(
      names = "--token-file",
      paramLabel = "FILE",
      description = "Holds a bearer token, in place of SPLICESIG_TOKEN.")
  private @Nullable String tokenFile;

  @Option(
      names = "--insecure",
      description = "Send a token, and trust verdicts, beyond loopback without TLS.")
  private boolean insecure;

  /**
   * Refuses options that do not go together.
   *
   * @param peer the options that name a server or group, for the error message
   * @param named whether one of those options was given
   */
  public void check(String peer, boolean named) throws CommandException {
    String given = firstGiven();
    if (given != null && !named) {
      throw new CommandException(given + " needs " + peer, "Give that too, or leave it out.");
    }
    if ((certificate == null) != (certificateKey == null)) {
      throw new CommandException("--cert and --cert-key go together", "Give both, or neither.");
    }
    boolean secured = tls || ca != null || certificate != null;
    Options.refuseTogether(
        "--insecure", "TLS", insecure && secured, "To trust a server's certificate, use --ca.");
  }

  private @Nullable String firstGiven() {
    if (tls || ca != null) {
      return tls ? "--tls" : "--ca";
    }
    if (certificate != null || certificateKey != null) {
      return certificate != null ? "--cert" : "--cert-key";
    }
    return tokenFile != null ? "--token-file" : insecure ? "--insecure" : null;
  }

  /**
   * Reads any token file, and returns a function that applies these options to a client. The
   * function can throw the same exceptions as opening a client.
   *
   * @param usualToken the token to send if there is no token file
   */
  public UnaryOperator<SplicesigClient> read(Shell shell, @Nullable String usualToken)
      throws IOException {
    PrintableLog.install();
    String token = tokenFile == null ? usualToken : token(shell, tokenFile);
    shell.warnIfExposed(tokenFile);
    shell.warnIfExposed(certificateKey);
    return client -> token == null ? secure(client) : secure(client).token(token);
  }

  private SplicesigClient secure(SplicesigClient client) {
    if (tls) {
      client.tls();
    }
    if (ca != null) {
      client.tls(Path.of(ca));
    }
    if (certificate != null && certificateKey != null) {
      client.clientCertificate(Path.of(certificate), Path.of(certificateKey));
    }
    return insecure ? client.allowPlaintext() : client;
  }

  private static String token(Shell shell, String file) throws IOException {
    try (Input input = shell.open(file)) {
      return TextInput.decode(input.readNBytes(TOKEN_BYTES)).strip();
    }
  }

  /** Explains a refusal to connect without TLS, naming the command's options as the remedy. */
  public static CommandException plaintext(PlaintextException e) {
    return new CommandException(
        String.valueOf(e.getMessage()).lines().findFirst().orElseThrow(),
        "Give --tls or --ca, or --insecure on a network that is protected by other means.");
  }

  /** Explains a TLS file that a client could not read. */
  public static CommandException unreadable(UncheckedIOException e) {
    return new CommandException(
        e.getMessage() + ": " + Failures.reason(Objects.requireNonNull(e.getCause())),
        "Check the path and its permissions.");
  }
}
