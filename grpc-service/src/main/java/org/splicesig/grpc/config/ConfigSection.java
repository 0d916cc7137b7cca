package org.splicesig.grpc.config;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A mapping of settings. */
record ConfigSection(ConfigValue whole, Map<String, ConfigValue> entries) {
  @Nullable ConfigValue find(String name) {
    return entries.get(name);
  }

  /** Returns this section, or throws if it has an unknown or repeated name. */
  ConfigSection requireOnly(String... known) throws ConfigException {
    List<String> names = List.of(known);
    for (Map.Entry<String, ConfigValue> entry : entries.entrySet()) {
      entry.getValue().requireUsable();
      if (!names.contains(entry.getKey())) {
        throw entry.getValue().refuse("unknown setting\n" + Spelling.hint(entry.getKey(), names));
      }
    }
    return this;
  }

  ConfigValue require(String name) throws ConfigException {
    ConfigValue value = find(name);
    if (value == null) {
      throw whole.refuse("needs '" + name + "'");
    }
    return value;
  }

  <T> @Nullable T optional(String name, Function<String, T> parser) throws ConfigException {
    ConfigValue value = find(name);
    return value == null ? null : value.as(parser);
  }

  <T> T get(String name, Function<String, T> parser, T otherwise) throws ConfigException {
    ConfigValue value = find(name);
    return value == null ? otherwise : value.as(parser);
  }

  List<ConfigValue> list(String name) throws ConfigException {
    ConfigValue value = find(name);
    return value == null ? List.of() : value.items();
  }

  Map<String, ConfigValue> map(String name) throws ConfigException {
    ConfigValue value = find(name);
    return value == null ? Map.of() : value.entries();
  }

  /** Returns a section within this one, which is empty if it is absent. */
  ConfigSection section(String name, String... known) throws ConfigException {
    ConfigValue value = find(name);
    return value == null ? new ConfigSection(whole, Map.of()) : value.section(known);
  }

  /** Returns which of these alternatives is set. */
  String oneOf(String... names) throws ConfigException {
    List<String> given = Stream.of(names).filter(entries::containsKey).toList();
    if (given.size() != 1) {
      throw whole.refuse("needs exactly one of: " + String.join(", ", names));
    }
    return given.get(0);
  }

  /** Throws if {@code name} is set without {@code other}, since it would be ignored. */
  void onlyWith(String name, String other) throws ConfigException {
    if (find(name) != null && find(other) == null) {
      throw require(name).refuse("applies only with '" + other + "'");
    }
  }
}
