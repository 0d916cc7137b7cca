package org.splicesig.cli;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.splicesig.Message;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.SigningKey;

/** A real {@code splicesig serve} process on loopback, in a 256 MB heap. */
final class Replica extends ServerProcess {
  private static final HttpClient HTTP = HttpClient.newHttpClient();
  private static final AtomicInteger PORTS =
      new AtomicInteger(20_000 + (int) (ProcessHandle.current().pid() % 100) * 100);

  private final String host;
  final int port;
  final int adminPort;

  /** Starts one that signs with the directory's {@code shared.key}, which is made if need be. */
  Replica(Path directory, String moreYaml) throws IOException {
    this(directory, moreYaml, freePort(), freePort());
  }

  private Replica(Path directory, String moreYaml, int port, int adminPort) throws IOException {
    this("127.0.0.1", port, adminPort, configure(directory, moreYaml, port, adminPort));
  }

  /** Starts one from a file that gives these addresses. */
  Replica(String host, int port, int adminPort, Path config) throws IOException {
    super(
        config.resolveSibling(port + ".log"),
        List.of("-Xmx256m"),
        "serve",
        "--config",
        config.toString());
    this.host = host;
    this.port = port;
    this.adminPort = adminPort;
    start();
  }

  private static Path configure(Path directory, String moreYaml, int port, int adminPort)
      throws IOException {
    if (!Files.exists(directory.resolve("shared.key"))) {
      KeyFiles.write(SigningKey.generate(), directory.resolve("shared.key"));
    }
    return Files.writeString(
        directory.resolve(port + ".yaml"),
        "listen: 127.0.0.1:%d\nadmin: {http: '127.0.0.1:%d'}\nkeys: {default: {file: shared.key}}\n%s"
            .formatted(port, adminPort, moreYaml));
  }

  @Override
  Replica ready() {
    super.ready();
    return this;
  }

  String address() {
    return host + ":" + port;
  }

  /** Returns the sum of the series that begin so. */
  double metric(String prefix) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://" + host + ":" + adminPort + "/metrics")).build();
    return HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofLines())
        .join()
        .body()
        .filter(line -> line.startsWith(prefix))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .sum();
  }

  static String token(String client) {
    return "the-test-token-of-the-client-named-" + client;
  }

  /** Returns settings for clients that may sign anything. */
  static String clients(String... names) {
    StringBuilder yaml = new StringBuilder("clients:\n");
    for (String name : names) {
      String sha256 = HexFormat.of().formatHex(Message.of(token(name)).digest());
      yaml.append(
          "  %s: {tokens: [{sha256: '%s'}], keys: [default], contexts: ['*']}\n"
              .formatted(name, sha256));
    }
    return yaml.toString();
  }

  /** Never the same twice, and below the range from which outgoing connections take theirs. */
  static int freePort() {
    while (true) {
      try (ServerSocket socket =
          new ServerSocket(PORTS.incrementAndGet(), 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (BindException taken) {
        // Try the next.
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  static void await(BooleanSupplier condition) {
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(2);
    while (!condition.getAsBoolean()) {
      assertTrue(System.nanoTime() - deadline < 0, "it never happened");
      LockSupport.parkNanos(20_000_000);
    }
  }
}
