package org.splicesig.grpc.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.splicesig.SignMode;
import org.splicesig.grpc.addon.Addon;
import org.splicesig.grpc.sealers.Pkcs11Sealer;
import org.splicesig.grpc.sealers.PluginSealer;
import org.splicesig.grpc.sealers.Plugins;
import org.splicesig.grpc.server.ServiceSettings;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.KeyFormatException;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.VerifyingKey;

/**
 * Reads the signing keys, and trusts their retired predecessors. A key with a fault keeps its name
 * but has no sealer, so that no other key signs in its place.
 */
record KeysSection(ConfigSection top, ConfigSource origin, ConfigLoad configLoad) {
  private static final List<String> OTHER_SETTINGS =
      List.of(
          "passphrase_file",
          "settings",
          "public_key",
          "mode",
          "max_batch",
          "linger",
          "seals_per_second",
          "seals_in_flight",
          "seal_timeout",
          "epoch_length",
          "retired");

  Map<String, ServiceSettings.Key> read() throws IOException {
    Map<String, ServiceSettings.Key> keys = new LinkedHashMap<>();
    Map<String, ConfigValue> entries = configLoad.orNull(() -> top.map("keys"));
    if (entries == null) {
      configLoad.trust.markAllIncomplete();
      return keys;
    }
    for (Map.Entry<String, ConfigValue> entry : entries.entrySet()) {
      String name = entry.getKey();
      keys.put(
          name, configLoad.orElse(ServiceSettings.Key.UNUSABLE, () -> key(name, entry.getValue())));
    }
    return keys;
  }

  private ServiceSettings.Key key(String name, ConfigValue value) throws IOException {
    Scalars.requireName(name, value);
    List<String> kinds = new ArrayList<>(List.of("file", "pkcs11", "plugin"));
    Addon.PRESENT.forEach(addon -> kinds.add(addon.keyKind()));
    ConfigSection key = value.uncheckedSection();
    String kind = configLoad.orNull(() -> kind(key, kinds));
    // Tuning grants no right, so a fault in it need not stop the key.
    ServiceSettings.Tuning tuning =
        configLoad.orRunning(
            running -> running.keys().getOrDefault(name, ServiceSettings.Key.UNUSABLE).tuning(),
            () -> tuning(key));
    if (!configLoad.tryRead(() -> addRetired(name, key))) {
      configLoad.trust.markIncomplete(name);
    }
    Sealer sealer = kind == null ? null : configLoad.orNull(() -> open(name, kind, key));
    for (String each : kinds) {
      ConfigValue source = key.find(each);
      if (source != null && each.equals("file")) {
        addTermsOfPrivateKey(name, source, sealer);
      } else if (source != null) {
        addPublicKey(name, each.equals("plugin") ? key : source.uncheckedSection());
      }
    }
    ServiceSettings.Key read = new ServiceSettings.Key(sealer, tuning);
    read.check(name);
    return read;
  }

  private static String kind(ConfigSection key, List<String> kinds) throws ConfigException {
    key.requireOnly(Stream.concat(kinds.stream(), OTHER_SETTINGS.stream()).toArray(String[]::new));
    String kind = key.oneOf(kinds.toArray(String[]::new));
    key.onlyWith("passphrase_file", "file");
    key.onlyWith("settings", "plugin");
    key.onlyWith("public_key", "plugin");
    return kind;
  }

  private Sealer open(String name, String kind, ConfigSection key) throws IOException {
    return switch (kind) {
      case "file" -> file(name, key);
      case "pkcs11" ->
          pkcs11(
              name, key.section("pkcs11", "library", "token", "label", "pin_file", "public_key"));
      case "plugin" -> plugin(name, key);
      default ->
          Addon.PRESENT.stream()
              .filter(addon -> addon.keyKind().equals(kind))
              .findFirst()
              .orElseThrow()
              .sealer(name, new AddonConfig(key, origin, configLoad));
    };
  }

  private List<ConfigValue> addRetired(String name, ConfigSection key) throws IOException {
    List<ConfigValue> files = key.list("retired");
    for (ConfigValue file : files) {
      configLoad.trust.add(name, ListedKey.read(file.path(), configLoad.sources), file::about);
    }
    return files;
  }

  /** Trusts the file that gives a remote sealer's public key, even while the sealer is down. */
  private void addPublicKey(String name, ConfigSection source) throws IOException {
    ConfigValue file = source.find(source.find("public_key") != null ? "public_key" : "roster");
    if (file != null) {
      ListedKey key = ListedKey.read(file.path(), configLoad.sources);
      // Opening the sealer has reported a file that cannot be read.
      configLoad.trust.add(
          name,
          key.key() != null ? key : ListedKey.unknown(key.file(), key.hasTerms()),
          file::about);
    }
  }

  /** Applies the terms beside {@code a.key}, and beside the {@code a.pub} that keygen writes. */
  private void addTermsOfPrivateKey(String name, ConfigValue setting, @Nullable Sealer sealer)
      throws IOException {
    Path own = setting.path();
    for (Path file :
        Stream.concat(Stream.of(own), TermsFiles.publicFilesOf(own).stream()).toList()) {
      List<Path> terms = TermsFiles.filesBeside(file, configLoad.sources);
      ListedKey key;
      if (!terms.isEmpty() && !file.equals(own) && !configLoad.sources.isAbsent(file)) {
        key = ListedKey.read(file, terms, configLoad.sources);
      } else if (sealer != null) {
        key = ListedKey.of(file, sealer.publicKey(), terms, configLoad.sources);
      } else {
        key = ListedKey.unknown(file, !terms.isEmpty());
      }
      configLoad.trust.restrict(name, key, setting::about);
    }
  }

  private static ServiceSettings.Tuning tuning(ConfigSection key) throws ConfigException {
    SignMode mode = key.optional("mode", Scalars.choice(SignMode.class));
    Integer maxBatch = key.optional("max_batch", Scalars.count(1, 1 << 20));
    if (mode == SignMode.SIMPLE && maxBatch != null && maxBatch > 1) {
      throw key.require("max_batch").refuse("must be 1 when the mode is simple");
    }
    return new ServiceSettings.Tuning(
        mode,
        maxBatch,
        key.optional("linger", Scalars::duration),
        key.optional("seals_per_second", Scalars::rate),
        key.optional("seals_in_flight", Scalars.count(1, 16)),
        key.optional("seal_timeout", Scalars.durationFrom("1ms")),
        key.optional("epoch_length", Scalars.count(1, 1 << 20)));
  }

  private Sealer file(String name, ConfigSection key) throws ConfigException {
    ConfigValue passphraseFile = key.find("passphrase_file");
    String passphrase =
        passphraseFile == null ? null : passphraseFile.readSecret(configLoad.sources::firstLine);
    return key.require("file")
        .readSecret(file -> fromFile(name, file, passphrase, origin, configLoad));
  }

  /** Reads a private key. If {@code passphrase} is null, the server's default is used. */
  static Sealer fromFile(
      String name,
      Path file,
      @Nullable String passphrase,
      ConfigSource origin,
      ConfigLoad configLoad)
      throws IOException {
    byte[] content = configLoad.sources.bytes(file);
    String sha256 = TrackedFiles.sha256(content);
    Arrays.fill(content, (byte) 0);
    configLoad.expectPrivate(file);
    return configLoad.sealer(
        List.of("file", name, sha256, hash(String.valueOf(passphrase))),
        false,
        () -> parse(file, sha256, passphrase, origin));
  }

  /** Reads the file again, since this may run after {@link #fromFile} has wiped its copy. */
  private static Sealer parse(
      Path file, String sha256, @Nullable String passphrase, ConfigSource origin)
      throws IOException {
    byte[] content = new TrackedFiles().bytes(file);
    Supplier<char @Nullable []> asked =
        () -> {
          char[] answer = passphrase == null ? origin.passphrase().get() : passphrase.toCharArray();
          if (answer == null) {
            throw new NoPassphrase();
          }
          return answer;
        };
    try {
      if (!TrackedFiles.sha256(content).equals(sha256)) {
        throw new ConfigException(file + " changed while it was being read");
      }
      return KeyFiles.parseSigningKey(content, asked);
    } catch (NoPassphrase e) {
      throw new ConfigException(
          file + " is encrypted\nSet SPLICESIG_PASSPHRASE, or the key's passphrase_file.");
    } catch (KeyFormatException e) {
      throw new ConfigException(file + ": " + e.getMessage());
    } finally {
      Arrays.fill(content, (byte) 0);
    }
  }

  /** A failure is not retried automatically, since repeating a wrong PIN locks the token. */
  private Sealer pkcs11(String name, ConfigSection hsm) throws ConfigException {
    Path library = hsm.require("library").path().toAbsolutePath();
    String token = hsm.require("token").text();
    String label = hsm.require("label").text();
    String pin = hsm.require("pin_file").readSecret(configLoad.sources::firstLine);
    VerifyingKey publicKey = pinnedKey(hsm);
    try {
      return configLoad.sealer(
          Arrays.asList("pkcs11", name, library, token, label, hash(pin), publicKey),
          false,
          () -> Pkcs11Sealer.open(library, token, label, pin.toCharArray(), publicKey));
    } catch (IOException | RuntimeException e) {
      throw hsm.whole().refuse(ConfigException.reason(e));
    }
  }

  private Sealer plugin(String name, ConfigSection key) throws ConfigException {
    VerifyingKey pinned = pinnedKey(key);
    ConfigValue plugin = key.require("plugin");
    String pluginName = plugin.text();
    ConfigValue plugins = top.find("plugins");
    if (plugins == null) {
      throw plugin.refuse("needs 'plugins', the directory that holds plug-ins");
    }
    Path directory = plugins.path();
    if (!Files.isDirectory(directory)) {
      configLoad.staleAfter(configLoad.now.plus(SealerPool.RETRY));
      throw plugins.refuse(directory + " is not a directory");
    }
    Map<String, String> settings = new LinkedHashMap<>();
    for (Map.Entry<String, ConfigValue> entry : key.map("settings").entrySet()) {
      settings.put(entry.getKey(), entry.getValue().text());
    }
    Sealer sealer;
    try {
      // The pinned key is in the pool's lookup key, so changing it resolves an alias again.
      sealer =
          configLoad.sealer(
              Arrays.asList("plugin", name, directory, pluginName, Map.copyOf(settings), pinned),
              true,
              () -> requireKey(pinned, Plugins.open(directory, pluginName, settings)));
    } catch (IOException | RuntimeException | LinkageError e) {
      throw plugin.refuse(ConfigException.reason(e));
    }
    if (pinned == null && sealer instanceof PluginSealer opened && opened.keyMayChange()) {
      configLoad.warnings.add(
          "key "
              + name
              + " is named by an alias, so a restart may change it unnoticed; set its public_key");
    }
    return sealer;
  }

  private @Nullable VerifyingKey pinnedKey(ConfigSection source) throws ConfigException {
    ConfigValue setting = source.find("public_key");
    return setting == null
        ? null
        : setting.read(file -> ListedKey.publicKey(file, configLoad.sources));
  }

  /** Returns the sealer, or closes it and throws if it has another key than the pinned one. */
  private static Sealer requireKey(@Nullable VerifyingKey pinned, Sealer sealer)
      throws ConfigException {
    if (pinned == null || pinned.equals(sealer.publicKey())) {
      return sealer;
    }
    SealerPool.close(sealer);
    throw new ConfigException(
        "the plug-in opened "
            + sealer.publicKey()
            + ", but public_key is "
            + pinned
            + "\nTo rotate, list the old key in 'retired' and put the new one in public_key.");
  }

  private static String hash(String secret) {
    return TrackedFiles.sha256(secret.getBytes(UTF_8));
  }

  private static final class NoPassphrase extends RuntimeException {
    private static final long serialVersionUID = 1;
  }
}
