package org.splicesig.grpc.sealers;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.splicesig.internal.io.Failures;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.SealerPlugin;

/**
 * Finds sealer plug-ins. Each jar in the directory, and each folder of jars, has a class loader of
 * its own, which is kept until those jars change. Thread-safe.
 */
public final class Plugins {
  private record Jar(Path realPath, long size, FileTime modified) {}

  private record Plugin(String name, Path source, PluginLoader loader, SealerPlugin instance) {}

  @GuardedBy("Plugins.class")
  private static final Map<List<Jar>, List<Plugin>> LOADED = new HashMap<>();

  private Plugins() {}

  /**
   * Opens a sealer with the plug-in of this name. The sealer is {@link AutoCloseable}.
   *
   * @throws IllegalArgumentException if the plug-in refuses a setting
   * @throws IOException if the plug-in fails, or there is not exactly one of this name
   */
  public static Sealer open(Path directory, String name, Map<String, String> settings)
      throws IOException {
    Plugin plugin = find(directory, name);
    Map<String, String> copy = Map.copyOf(settings);
    try {
      Sealer sealer = plugin.loader.run(() -> plugin.instance.open(copy));
      return new PluginSealer(plugin.loader, sealer, () -> plugin.instance.keyMayChange(copy));
    } catch (IllegalArgumentException e) {
      throw e;
    } catch (RuntimeException | Error e) {
      throw new IOException("the plug-in '" + name + "' in " + plugin.source + " failed: " + e, e);
    }
  }

  private static synchronized Plugin find(Path directory, String name) throws IOException {
    if (!Files.isDirectory(directory)) {
      throw new IOException("there is no plug-in directory at " + directory);
    }
    List<Plugin> found = new ArrayList<>();
    StringBuilder broken = new StringBuilder();
    for (Path entry : list(directory)) {
      try {
        found.addAll(pluginsIn(entry));
      } catch (IOException | RuntimeException | Error e) {
        // A plug-in that no key uses must not stop the others.
        broken.append("\nCannot load ").append(entry).append(": ").append(e);
        if (e.getCause() != null) {
          broken.append(": ").append(Failures.rootMessage(e));
        }
      }
    }
    List<Plugin> named = found.stream().filter(plugin -> plugin.name.equals(name)).toList();
    if (named.isEmpty()) {
      throw new IOException(
          "there is no plug-in '%s' in %s; the plug-ins there are %s%s"
              .formatted(name, directory, found.stream().map(Plugin::name).toList(), broken));
    }
    if (named.size() > 1) {
      throw new IOException(
          "more than one plug-in is named '%s'; keep one of %s"
              .formatted(name, named.stream().map(Plugin::source).toList()));
    }
    return named.get(0);
  }

  @GuardedBy("Plugins.class")
  private static List<Plugin> pluginsIn(Path entry) throws IOException {
    List<Jar> jars = new ArrayList<>();
    for (Path file : Files.isDirectory(entry) ? list(entry) : List.of(entry)) {
      if (file.toString().endsWith(".jar")) {
        jars.add(new Jar(file.toRealPath(), Files.size(file), Files.getLastModifiedTime(file)));
      }
    }
    List<Plugin> plugins = LOADED.get(jars);
    if (plugins == null) {
      plugins = load(entry, jars.stream().map(Jar::realPath).toList());
      LOADED.put(jars, plugins);
    }
    return plugins;
  }

  private static List<Plugin> load(Path source, List<Path> jars) throws IOException {
    for (Path jar : jars) {
      new JarFile(jar.toFile()).close(); // A class loader would skip a damaged jar in silence.
    }
    PluginLoader loader = PluginLoader.of(jars);
    List<Plugin> plugins = List.of();
    try {
      plugins = loader.run(() -> instantiate(source, loader));
      return plugins;
    } finally {
      if (plugins.isEmpty()) {
        loader.close();
      }
    }
  }

  private static List<Plugin> instantiate(Path source, PluginLoader loader) {
    List<Plugin> plugins = new ArrayList<>();
    for (SealerPlugin plugin : ServiceLoader.load(SealerPlugin.class, loader)) {
      String name = Objects.requireNonNull(plugin.name(), "the plug-in has no name");
      plugins.add(new Plugin(name, source, loader, plugin));
    }
    return plugins;
  }

  /** Skips hidden entries, where a mounted volume keeps a second copy of its files. */
  private static List<Path> list(Path directory) throws IOException {
    try (Stream<Path> entries = Files.list(directory)) {
      return entries
          .filter(entry -> !String.valueOf(entry.getFileName()).startsWith("."))
          .sorted()
          .toList();
    }
  }
}
