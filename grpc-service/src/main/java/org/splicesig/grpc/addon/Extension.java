package org.splicesig.grpc.addon;

import java.io.IOException;
import java.util.Optional;

/** The settings of extra gRPC services that share the server's TLS, clients, memory and metrics. */
public interface Extension {
  /** Returns the settings that a reload may not change, as a value with {@code equals}. */
  Object identity();

  /**
   * Returns the part of {@link #identity} that makes this server a group member, if any. After a
   * reload, this extension's calls are refused unless a configured extension has an equal value.
   */
  default Optional<Object> membership() {
    return Optional.empty();
  }

  /** Registers its services with the host, before the server listens. */
  Running start(Host host) throws IOException;

  /** A started extension. The server closes it after the last call has ended. */
  interface Running extends AutoCloseable {
    /** Applies reloaded settings that have the same identity. Must not fail. */
    default void reload(Extension next) {}

    @Override
    void close();
  }
}
