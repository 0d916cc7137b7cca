package org.splicesig.grpc.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.splicesig.grpc.server.ServiceSettings;
import org.splicesig.grpc.server.ServiceSettings.Quota;
import org.splicesig.grpc.wire.Wire;

/**
 * Reads the {@code clients} section. A fault in a token, certificate name or key disables only that
 * entry, and any other fault disables that one client. No error repeats a token or hash.
 */
final class ClientsSection {
  private static final int MIN_TOKEN_CHARS = 16;
  private static final String MAKE_A_TOKEN = "\nMake one with: openssl rand -hex 32";

  private final ConfigSection top;
  private final boolean acceptsCertificates;
  private final ConfigLoad configLoad;
  private final Map<String, String> owners = new HashMap<>();

  /** Credentials that are listed twice, and so authenticate nobody. */
  private final Set<String> disputed = new HashSet<>();

  ClientsSection(ConfigSection top, boolean acceptsCertificates, ConfigLoad configLoad) {
    this.top = top;
    this.acceptsCertificates = acceptsCertificates;
    this.configLoad = configLoad;
  }

  List<ServiceSettings.Client> read() throws IOException {
    Map<String, ConfigValue> entries = configLoad.orElse(Map.of(), () -> top.map("clients"));
    List<ServiceSettings.Client> clients = new ArrayList<>();
    for (Map.Entry<String, ConfigValue> entry : entries.entrySet()) {
      configLoad.tryRead(() -> clients.add(client(entry.getKey(), entry.getValue())));
    }
    if (entries.isEmpty()) {
      configLoad.warnings.add(top.require("clients").about("is empty, so every call is refused"));
    }
    for (ServiceSettings.Client client : clients) {
      client.tokens().removeIf(token -> disputed.contains("token:" + token.sha256()));
      client.certificateNames().removeIf(name -> disputed.contains("certificate name:" + name));
    }
    return clients;
  }

  private ServiceSettings.Client client(String name, ConfigValue value) throws IOException {
    Scalars.requireName(name, value);
    ConfigSection client = value.section("tokens", "certificates", "keys", "contexts", "quota");
    List<ServiceSettings.Token> tokens = new ArrayList<>();
    for (ConfigValue item : client.list("tokens")) {
      configLoad.tryRead(() -> tokens.add(token(item, name)));
    }
    Set<String> certificates = new HashSet<>();
    for (ConfigValue item : client.list("certificates")) {
      configLoad.tryRead(() -> certificates.add(certificateName(item, name)));
    }
    Set<String> keys = new HashSet<>();
    for (ConfigValue item : client.list("keys")) {
      configLoad.tryRead(() -> keys.add(keyName(item)));
    }
    Set<String> contexts = new HashSet<>();
    for (ConfigValue item : client.list("contexts")) {
      contexts.add(item.text());
    }
    if (tokens.isEmpty() && certificates.isEmpty()) {
      warn(client, "has no tokens or certificates, so it cannot call");
    }
    if (keys.isEmpty() != contexts.isEmpty()) {
      warn(
          client,
          "cannot sign without both keys and contexts; \"\" is the empty context"
              + (keys.isEmpty() ? "" : ". Timestamps need no context"));
    }
    Quota quota = quota(client.section("quota", "items_per_second", "items_outstanding"));
    return new ServiceSettings.Client(name, tokens, certificates, keys, contexts, quota);
  }

  private String certificateName(ConfigValue item, String client) throws ConfigException {
    if (!acceptsCertificates) {
      throw item.refuse("needs tls.client_ca, the authority that issues clients' certificates");
    }
    claim("certificate name", item.text(), client, item);
    return item.text();
  }

  private String keyName(ConfigValue item) throws ConfigException {
    String key = item.text();
    Set<String> known = key.equals("*") ? Set.of(key) : top.map("keys").keySet();
    if (!known.contains(key)) {
      throw item.refuse("there is no key named '" + key + "'\n" + Spelling.hint(key, known));
    }
    return key;
  }

  private void claim(String kind, String credential, String client, ConfigValue item)
      throws ConfigException {
    String owner = owners.put(kind + ":" + credential, client);
    if (owner != null) {
      disputed.add(kind + ":" + credential);
      throw item.refuse("this " + kind + " is already given to client " + owner);
    }
  }

  private ServiceSettings.Token token(ConfigValue item, String client) throws ConfigException {
    ConfigSection token = item.section("sha256", "file", "expires");
    String sha256 =
        token.oneOf("sha256", "file").equals("file")
            ? token.require("file").readSecret(this::hashOfFile)
            : token.require("sha256").as(ClientsSection::hash);
    claim("token", sha256, client, item);
    Instant expires = token.optional("expires", Scalars::time);
    if (expires != null && !configLoad.now.isBefore(expires)) {
      warn(token, "a token expired at " + expires);
    }
    return new ServiceSettings.Token(sha256, expires);
  }

  @SuppressWarnings("OrphanedFormatString") // It is for the shell.
  private static String hash(String text) {
    String hash = text.toLowerCase(Locale.ROOT);
    if (!hash.matches("[0-9a-f]{64}")) {
      throw new IllegalArgumentException(
          "expected 64 hexadecimal digits\nGet them with: printf %s \"$TOKEN\" | sha256sum");
    }
    if (hash.equals(TrackedFiles.sha256(new byte[0]))) {
      throw new IllegalArgumentException("this is the hash of an empty token" + MAKE_A_TOKEN);
    }
    return hash;
  }

  private String hashOfFile(Path file) throws ConfigException {
    String token = configLoad.sources.text(file).strip();
    configLoad.expectPrivate(file);
    if (token.length() < MIN_TOKEN_CHARS) {
      throw new ConfigException(
          "the token in "
              + file
              + " is too short: it needs at least "
              + MIN_TOKEN_CHARS
              + " characters"
              + MAKE_A_TOKEN);
    }
    if (!token.chars().allMatch(c -> c > ' ' && c <= '~')) {
      throw new ConfigException(
          file + " must hold one token, in ASCII with no spaces or line breaks" + MAKE_A_TOKEN);
    }
    if (token.length() > Wire.MAX_TOKEN_CHARS) {
      throw new ConfigException(
          "the token in " + file + " is too long for a header" + MAKE_A_TOKEN);
    }
    return TrackedFiles.sha256(token.getBytes(UTF_8));
  }

  private Quota quota(ConfigSection quota) throws ConfigException {
    int outstanding =
        quota.get(
            "items_outstanding",
            Scalars.count(1, Integer.MAX_VALUE),
            Quota.DEFAULT.itemsOutstanding());
    if (outstanding < Wire.SAFE_FRAME_ITEMS) {
      warn(quota, "the Java client may send " + Wire.SAFE_FRAME_ITEMS + " items at once");
    }
    return new Quota(
        quota.get("items_per_second", Scalars::rate, Quota.DEFAULT.itemsPerSecond()), outstanding);
  }

  private void warn(ConfigSection section, String remark) {
    configLoad.warnings.add(section.whole().about(remark));
  }
}
