package org.splicesig.grpc.addon;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import org.splicesig.keys.Sealer;

/** A module that extends the server whenever it is present. Implementations are thread-safe. */
public interface Addon {
  List<Addon> PRESENT =
      ServiceLoader.load(Addon.class, Addon.class.getClassLoader()).stream()
          .map(ServiceLoader.Provider::get)
          .toList();

  /** Returns the extensions that all add-ons give a server that belongs to no group. */
  static List<Extension> usual() {
    return PRESENT.stream().flatMap(addon -> addon.otherwise().stream()).toList();
  }

  /** Returns the key setting that selects this add-on, as {@code file} selects a local key. */
  String keyKind();

  /** Opens a key of that kind, through {@link Config#sealer}. */
  Sealer sealer(String name, Config key) throws IOException;

  /** Returns the top-level setting that makes the server a group member, if there is one. */
  default Optional<String> role() {
    return Optional.empty();
  }

  /** Reads the {@link #role} section, without opening or creating anything. */
  default Extension member(Config top) throws IOException {
    throw new UnsupportedOperationException("there is no role to read");
  }

  /** Returns the extensions for a server whose configuration has no {@link #role} section. */
  default List<Extension> otherwise() {
    return List.of();
  }
}
