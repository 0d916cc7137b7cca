package org.splicesig.grpc.config;

import java.io.IOException;
import org.splicesig.grpc.server.ServiceSettings;

/**
 * Builds the settings. It must read all files through the {@link ConfigLoad}, so that they are
 * watched, and report all faults to it, so that a fault throws only at a start.
 */
interface SettingsLoader {
  ServiceSettings load(ConfigLoad configLoad) throws IOException;
}
