package org.splicesig.grpc.config;

import java.io.IOException;
import org.splicesig.grpc.server.Settings;

/**
 * Builds the settings. It must read all files through the {@link Attempt}, so that they are
 * watched, and report all faults to it, so that a fault throws only at a start.
 */
interface Loader {
  Settings load(Attempt attempt) throws IOException;
}
