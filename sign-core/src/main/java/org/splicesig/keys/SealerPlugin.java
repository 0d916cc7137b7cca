package org.splicesig.keys;

import java.io.IOException;
import java.util.Map;

/**
 * Makes sealers that the service's configuration can name. Declare an implementation for {@link
 * java.util.ServiceLoader}, and put its jars in a folder of the plug-in directory. Must be
 * thread-safe.
 */
public interface SealerPlugin {
  /** Returns the name by which a configuration chooses this plug-in, such as {@code aws-kms}. */
  String name();

  /**
   * Opens a sealer. If it is {@link AutoCloseable}, the service closes it once it is out of use.
   *
   * @param settings the key's settings in the configuration, as text
   * @throws IllegalArgumentException naming a setting that is unknown, missing or wrong
   * @throws IOException if the key cannot be reached. Messages are logged, and must hold no secret.
   */
  Sealer open(Map<String, String> settings) throws IOException;

  /**
   * Returns whether the same settings may open a different key later, as a KMS alias may. The
   * service then warns unless the key's {@code public_key} is set. Called after {@link #open} has
   * accepted the settings. The default is false.
   */
  default boolean keyMayChange(Map<String, String> settings) {
    return false;
  }
}
