package org.splicesig.grpc.config;

import java.io.IOException;
import org.splicesig.grpc.server.Settings;

/**
 * Where settings come from. It reads only through the attempt, so that all it read is watched, and
 * hands each fault to the attempt, so that it throws only at a start.
 */
interface Loader {
  Settings load(Attempt attempt) throws IOException;
}
