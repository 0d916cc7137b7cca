package org.splicesig.cli.serve;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.Exit;
import org.splicesig.cli.io.Shell;
import org.splicesig.cli.io.Text;
import org.splicesig.grpc.SplicesigServer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs the gRPC service until it is signalled to stop. */
@Command(
    name = "serve",
    description = "Runs the gRPC signing and verification service.",
    footer = {
      "%nExamples:",
      "  splicesig serve",
      "  splicesig serve --config splicesig.yaml --check",
      "%nChanged files are reloaded within seconds, and at once on SIGHUP.",
      "SIGTERM and SIGINT answer what was accepted, then exit with 0."
    })
public final class ServeCommand implements Callable<Integer> {
  private final Shell shell;

  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      description = "The address; port 0 picks one. Default: the file's, or 127.0.0.1:50051.")
  private @Nullable String listen;

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description =
          "Holds default.key, made on the first start, and trusted/SIGNER/ for others' public keys."
              + " Default: ~/.local/share/splicesig.")
  private @Nullable Path dataDirectory;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "Take keys, clients, TLS and limits from this YAML file instead.")
  private @Nullable Path config;

  @Option(names = "--check", description = "Check the settings, keys and certificates, and exit.")
  private boolean check;

  @Option(
      names = "--insecure",
      description = "Allow listening beyond loopback without TLS and client authentication.")
  private boolean insecure;

  public ServeCommand(Shell shell) {
    this.shell = shell;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Path source = source();
    SplicesigServer.Builder builder = builder(source);
    try {
      if (check) {
        builder.check().forEach(warning -> shell.note("warning: " + warning));
        shell.println(Text.printable(source.toString()) + ": ok");
      } else {
        serve(builder);
      }
    } catch (CommandException e) {
      throw e;
    } catch (IOException e) {
      throw explain(String.valueOf(e.getMessage()));
    }
    return Exit.OK;
  }

  private Path source() throws CommandException {
    if (config != null && dataDirectory != null) {
      throw new CommandException(
          "--data-dir cannot be used with --config", "Name the keys in the file instead.");
    }
    Path given = config != null ? config : dataDirectory;
    if (given != null) {
      if (given.toString().isEmpty()) {
        throw new CommandException("the path given is empty", "Check the variable that holds it.");
      }
      return given;
    }
    // The XDG specification has a relative path ignored.
    String data = shell.variable("XDG_DATA_HOME");
    if (data != null && Path.of(data).isAbsolute()) {
      return Path.of(data, "splicesig");
    }
    String home = shell.variable("HOME");
    Path base = Path.of(home == null || home.isEmpty() ? System.getProperty("user.home") : home);
    if (!base.isAbsolute()) {
      throw new CommandException("there is no home directory to keep a key in", "Give --data-dir.");
    }
    return base.resolve(".local/share/splicesig");
  }

  private SplicesigServer.Builder builder(Path source) throws CommandException {
    SplicesigServer.Builder builder =
        config != null ? SplicesigServer.fromFile(source) : SplicesigServer.fromDirectory(source);
    if (insecure) {
      builder.insecure();
    }
    String passphrase = shell.variable("SPLICESIG_PASSPHRASE");
    builder.passphrase(() -> passphrase == null ? null : passphrase.toCharArray());
    try {
      return listen == null ? builder : builder.listen(listen);
    } catch (IllegalArgumentException e) {
      throw explain("--listen: " + e.getMessage());
    }
  }

  /** Stops on this thread and not in a shutdown hook, where logging is already being torn down. */
  private void serve(SplicesigServer.Builder builder) throws IOException, InterruptedException {
    Logs.install();
    Logger log = Logger.getLogger("org.splicesig.serve");
    CountDownLatch stop = new CountDownLatch(1);
    Signals.on("HUP", () -> {}); // It would otherwise end a start.
    try (SplicesigServer server = builder.start()) {
      Signals.on("HUP", () -> reload(server, log));
      if (!Signals.on("TERM", stop::countDown) || !Signals.on("INT", stop::countDown)) {
        Runtime.getRuntime().addShutdownHook(new Thread(server::close, "splicesig-stop"));
      }
      if (!server.address().getAddress().isLoopbackAddress()
          && !(server.usesTls() && server.authenticatesClients())) {
        log.warning("--insecure: serving beyond loopback without TLS or client authentication");
      }
      shell.println(Banner.of(server));
      shell.out().flush();
      stop.await();
      log.info("stopping: answering what was accepted");
    }
    log.info("stopped");
  }

  private static void reload(SplicesigServer server, Logger log) {
    try {
      server.reload();
    } catch (IOException logged) {
      // The server has said why, and serves on.
    } catch (RuntimeException e) {
      log.log(Level.SEVERE, "reloading failed", e);
    }
  }

  private static CommandException explain(String message) {
    return new CommandException(
        message.lines().findFirst().orElse(""),
        message.lines().skip(1).collect(Collectors.joining(" ")));
  }
}
