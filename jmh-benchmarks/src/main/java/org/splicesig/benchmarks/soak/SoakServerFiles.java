package org.splicesig.benchmarks.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import org.splicesig.Message;
import org.splicesig.benchmarks.ChildProcesses;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.SealerPlugin;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.TrustStore;

/** The server's files, and the changes that an operator makes to them. Not thread-safe. */
final class SoakServerFiles {
  /** The key in a file. */
  static final String LOCAL = "local";

  /** The key behind the plug-in. */
  static final String REMOTE = "remote";

  /** A key that may seal once in 1,000 seconds. */
  static final String CAPPED = "capped";

  /** With a number from 0 added, the name of one of {@link #MANY_KEYS} keys. */
  static final String MANY = "many-";

  static final int MANY_KEYS = 200;

  /** Long enough for cancelled items to exhaust the heap, if they stayed until it passed. */
  static final Duration MAX_DELAY = Duration.ofSeconds(45);

  /** The unknown setting that {@link #spoil} writes. */
  static final String MISTAKE = "misspelt";

  /** A trusted signer whose keys the server does not hold. */
  static final String STRANGER = "stranger";

  private static final String CONFIGURATION =
      """
      listen: 127.0.0.1:0
      admin: {http: "%s"}
      plugins: plugins
      signers: signers
      verification: {max_delay: %ds}
      keys:
        local: {file: "%s", retired: %s, max_batch: %s}
        remote:
          plugin: flaky
          settings: {key: '%s', mood: '%s'}
          retired: %s
          seals_per_second: 100
          seal_timeout: 2s
        capped: {file: capped.key, seals_per_second: 0.001}
      """;

  final Path configuration;
  final String admin = ChildProcesses.freeAddress();
  final SigningKey stranger = SigningKey.generate();
  final SigningKey revoked = SigningKey.generate();

  /** Every key that {@link #LOCAL} and {@link #REMOTE} have had. */
  final TrustStore trust = new TrustStore();

  private final Path dir;
  private final List<String> localKeys = new ArrayList<>();
  private final List<String> remoteKeys = new ArrayList<>();
  private int maxBatch = 8192;

  SoakServerFiles(Path dir) throws IOException {
    this.dir = dir;
    configuration = dir.resolve("splicesig.yaml");
    Path signer = Files.createDirectories(dir.resolve("signers").resolve(STRANGER));
    KeyFiles.write(stranger.publicKey(), signer.resolve("good.pub"));
    KeyFiles.write(revoked.publicKey(), signer.resolve("stolen.pub"));
    Files.writeString(signer.resolve("stolen.pub.yaml"), "revoked: true");
    writePlugin(Files.createDirectory(dir.resolve("plugins")).resolve("flaky.jar"));
    setMood(FlakyPlugin.WELL);
    KeyFiles.write(SigningKey.generate(), dir.resolve(CAPPED + ".key"));
    for (int i = 0; i < MANY_KEYS; i++) {
      KeyFiles.write(SigningKey.generate(), dir.resolve(MANY + i + ".key"));
    }
    addKey(LOCAL);
    rotate(REMOTE);
  }

  /** No secret: the server is on loopback, and its keys are thrown away. */
  static String token(String client) {
    return "soak-token-of-" + client;
  }

  private static void writePlugin(Path file) throws IOException {
    String name = FlakyPlugin.class.getName();
    String path = name.replace('.', '/') + ".class";
    try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(file));
        InputStream code = FlakyPlugin.class.getResourceAsStream("/" + path)) {
      jar.putNextEntry(new JarEntry(path));
      code.transferTo(jar);
      jar.putNextEntry(new JarEntry("META-INF/services/" + SealerPlugin.class.getName()));
      jar.write(name.getBytes(UTF_8));
    }
  }

  void setMood(String mood) throws IOException {
    replace(dir.resolve("mood"), mood);
  }

  void rotate(String name) throws IOException {
    addKey(name);
    replace(configuration, text());
  }

  /** Changes a setting for which the server must replace the key's queue. */
  void retune() throws IOException {
    maxBatch = maxBatch == 8192 ? 8000 : 8192;
    replace(configuration, text());
  }

  /**
   * Rotates a key in a file that also has a fault. The server must report the fault, and still sign
   * with the new key. The next change mends the file.
   */
  void spoil() throws IOException {
    addKey(LOCAL);
    replace(configuration, text() + MISTAKE + ": true\n");
  }

  /** Returns how many keys {@link #LOCAL} and {@link #REMOTE} have had. */
  int keys() {
    return localKeys.size() + remoteKeys.size();
  }

  private void addKey(String name) throws IOException {
    SigningKey key = SigningKey.generate();
    String stem = name + "-" + keys();
    KeyFiles.write(key, dir.resolve(stem + ".key"));
    KeyFiles.write(key.publicKey(), dir.resolve(stem + ".pub"));
    trust.add(name, key.publicKey());
    (name.equals(LOCAL) ? localKeys : remoteKeys).add(0, stem);
  }

  private String text() {
    StringBuilder text =
        new StringBuilder(
            CONFIGURATION.formatted(
                admin,
                MAX_DELAY.toSeconds(),
                localKeys.get(0) + ".key",
                retired(localKeys),
                maxBatch,
                dir.resolve(remoteKeys.get(0) + ".key"),
                dir.resolve("mood"),
                retired(remoteKeys)));
    for (int i = 0; i < MANY_KEYS; i++) {
      text.append("  %1$s: {file: %1$s.key}\n".formatted(MANY + i));
    }
    text.append("clients:\n");
    List<String> clients =
        new ArrayList<>(
            List.of(CancellingClient.NAME, ShortDeadlineClient.NAME, ManyKeysClient.NAME));
    Stream.of(SoakClient.values()).map(SoakClient::name).forEach(clients::add);
    for (String client : clients) {
      String hash = HexFormat.of().formatHex(Message.of(token(client)).digest());
      text.append(
          "  %s: {tokens: [{sha256: %s}], keys: '*', contexts: '*'}\n".formatted(client, hash));
    }
    return text.toString();
  }

  private static List<String> retired(List<String> newestFirst) {
    return newestFirst.stream().skip(1).map(stem -> stem + ".pub").toList();
  }

  private void replace(Path file, String text) throws IOException {
    Files.move(Files.writeString(dir.resolve("next"), text), file, StandardCopyOption.ATOMIC_MOVE);
  }
}
