package org.splicesig.grpc.addon;

import java.io.IOException;

/**
 * The settings of further gRPC services that share the server's TLS, clients, memory and metrics.
 */
public interface Extension {
  /** Returns what a reload may not change, as a value with {@code equals}. */
  Object identity();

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
