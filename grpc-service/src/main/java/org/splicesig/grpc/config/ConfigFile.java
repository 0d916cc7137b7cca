package org.splicesig.grpc.config;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.splicesig.grpc.addon.Addon;
import org.splicesig.grpc.addon.Extension;
import org.splicesig.grpc.server.Settings;
import org.splicesig.grpc.server.Settings.Lifecycle;
import org.splicesig.grpc.server.Settings.Limits;
import org.splicesig.grpc.server.Settings.Verification;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.verify.Policy;

/** Reads the top level of a configuration file. See {@code docs/configuration.md}. */
record ConfigFile(Origin origin) implements Loader {
  private static final long MIB = 1 << 20;
  private static final List<String> SETTINGS =
      List.of(
          "listen",
          "admin",
          "tls",
          "plugins",
          "keys",
          "signers",
          "clients",
          "verification",
          "limits",
          "drain_delay",
          "grace",
          "max_connection_age");

  @Override
  public Settings load(Attempt attempt) throws IOException {
    Stream<String> roles = Addon.PRESENT.stream().flatMap(addon -> addon.role().stream());
    String[] names = Stream.concat(SETTINGS.stream(), roles).toArray(String[]::new);
    Section top = attempt.mainFile(origin.path()).uncheckedSection();
    attempt.isSound(() -> top.requireOnly(names));
    String role = origin.role();
    if (role != null && top.find(role) == null) {
      attempt.fault(
          top.whole()
              .refuse(
                  "there is no '"
                      + role
                      + "' section\nAdd one, or run it with 'splicesig serve'."));
    }
    Settings.Listen listen = attempt.orRunning(Settings::listen, () -> listen(top, attempt));
    Verification verification = attempt.orRunning(Settings::verification, () -> verification(top));
    Limits limits = attempt.orRunning(Settings::limits, () -> limits(top));
    Lifecycle lifecycle = attempt.orRunning(Settings::lifecycle, () -> lifecycle(top));
    Settings.Tls tls = TlsSection.read(top, attempt);
    List<Settings.Client> clients =
        top.find("clients") == null
            ? null
            : new ClientsSection(top, tls != null && !tls.clientCas().isEmpty(), attempt).read();
    Value signers = top.find("signers");
    if (signers != null) {
      Path directory = attempt.orNull(signers::path);
      if (directory == null) {
        attempt.trust.markAllIncomplete();
      } else {
        attempt.trust.addDirectory(directory, signers::about);
      }
    }
    List<Extension> extensions = new ArrayList<>();
    boolean isMember = false;
    for (Addon addon : Addon.PRESENT) {
      if (addon.role().map(top::find).isEmpty()) {
        extensions.addAll(addon.otherwise());
      } else {
        attempt.isSound(() -> extensions.add(addon.member(new AddonConfig(top, origin, attempt))));
        isMember = true;
      }
    }
    // Keys come last, so that any other fault stops a start before an HSM or KMS is contacted.
    Map<String, Settings.Key> keys = new KeysSection(top, origin, attempt).read();
    if (keys.isEmpty() && signers == null && !isMember) {
      attempt.fault(
          top.whole().refuse("there is nothing to serve\nSet 'keys', 'signers' or both."));
    }
    for (String section : List.of("signers", "keys")) {
      if (attempt.mayHaveLost(section)) {
        attempt.trust.markAllIncomplete();
      }
    }
    return new Settings(
        listen,
        origin.insecure(),
        tls,
        keys,
        attempt.trust.finish(keys),
        attempt.mayHaveLost("clients") ? List.of() : clients,
        verification,
        limits,
        lifecycle,
        extensions);
  }

  private static Lifecycle lifecycle(Section top) throws ConfigException {
    return new Lifecycle(
        top.get("drain_delay", Scalars::duration, Lifecycle.DEFAULT.drainDelay()),
        top.get("grace", Scalars::duration, Lifecycle.DEFAULT.grace()),
        top.optional("max_connection_age", Scalars.durationFrom("1s")));
  }

  private Settings.Listen listen(Section top, Attempt attempt) throws ConfigException {
    boolean unused = origin.listen() != null && attempt.running() != null;
    InetSocketAddress service =
        origin.listenOr(unused ? null : top.optional("listen", attempt::address));
    Section admin = top.section("admin", "grpc", "http");
    List<InetSocketAddress> taken = new ArrayList<>(List.of(service));
    return new Settings.Listen(
        service,
        another(admin.find("grpc"), taken, attempt),
        another(admin.find("http"), taken, attempt));
  }

  private static @Nullable InetSocketAddress another(
      @Nullable Value value, List<InetSocketAddress> taken, Attempt attempt)
      throws ConfigException {
    if (value == null) {
      return null;
    }
    InetSocketAddress address = value.as(attempt::address);
    if (address.getPort() != 0 && taken.stream().anyMatch(other -> overlap(address, other))) {
      throw value.refuse("port " + address.getPort() + " is taken by another setting");
    }
    taken.add(address);
    return address;
  }

  private static boolean overlap(InetSocketAddress a, InetSocketAddress b) {
    return a.getPort() == b.getPort()
        && (a.equals(b)
            || a.getAddress().isAnyLocalAddress()
            || b.getAddress().isAnyLocalAddress());
  }

  private static Verification verification(Section top) throws ConfigException {
    Section section = top.section("verification", "policy", "max_delay");
    return new Verification(
        section.get("policy", Scalars.choice(Policy.class), Verification.DEFAULT.policy()),
        section.get("max_delay", Scalars::duration, Verification.DEFAULT.maxDelay()));
  }

  private static Limits limits(Section top) throws ConfigException {
    Section section =
        top.section(
            "limits", "message_bytes", "items_per_call", "request_bytes", "memory", "connections");
    Limits usual = Limits.DEFAULT;
    long request =
        section.get(
            "request_bytes",
            Scalars.size(Wire.SAFE_FRAME_BYTES, 1024 * MIB),
            (long) usual.requestBytes());
    long message =
        section.get("message_bytes", Scalars.size(1, 1024 * MIB), (long) usual.messageBytes());
    int items =
        section.get(
            "items_per_call", Scalars.count(Wire.SAFE_FRAME_ITEMS, 1 << 20), usual.itemsPerCall());
    long memory = section.get("memory", Scalars.size(MIB, 1L << 40), usual.memoryBytes());
    if (message > request) {
      throw section
          .require("message_bytes")
          .refuse("is more than request_bytes, which is " + Scalars.showSize(request));
    }
    // One client may hold only half of the memory.
    if (memory < 2 * request) {
      throw section
          .whole()
          .refuse(
              "memory, "
                  + Scalars.showSize(memory)
                  + ", must be at least twice request_bytes, "
                  + Scalars.showSize(request)
                  + "\nRaise limits.memory or the heap, or lower limits.request_bytes.");
    }
    // Incoming requests may use the same amount again, and the rest of the server needs heap too.
    long heap = Runtime.getRuntime().maxMemory();
    if (memory > heap / 3) {
      throw section
          .require("memory")
          .refuse(
              "is more than a third of the heap, which is "
                  + heap / MIB
                  + "MiB\nLower it, or give Java more with JAVA_OPTS=-Xmx"
                  + 4 * memory / MIB
                  + "m.");
    }
    int connections = section.get("connections", Scalars.count(1, 1 << 20), usual.connections());
    return new Limits((int) message, items, (int) request, memory, connections);
  }
}
