package org.splicesig.grpc.addon;

import java.io.IOException;
import java.util.Optional;

/**
 * The settings of further gRPC services that share the server's TLS, clients, memory and metrics.
 */
public interface Extension {
  /** Returns what a reload may not change, as a value with {@code equals}. */
  Object identity();

  /**
   * Returns the part of its identity that entitles it to act, if it needs one. Its calls are
   * refused for as long as the settings give no extension an equal membership.
   */
  default Optional<Object> membership() {
    return Optional.empty();
  }

  /** Gives the host its services, before the server listens. */
  Running start(Host host) throws IOException;

  /** An extension at work. It is closed once no call is left. */
  interface Running extends AutoCloseable {
    /** Takes what may have changed from settings of the same identity. Must not fail. */
    default void reload(Extension next) {}

    @Override
    void close();
  }
}
