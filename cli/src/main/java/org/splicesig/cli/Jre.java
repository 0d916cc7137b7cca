package org.splicesig.cli;

import java.util.ArrayList;
import java.util.List;
import org.splicesig.cli.io.CommandException;

/**
 * Refuses a cut-down Java at the start. Later, its failures would seem to be a key's or a peer's.
 */
final class Jre {
  private Jre() {}

  static void requireModules() throws CommandException {
    List<String> missing =
        new ArrayList<>(List.of("java.logging", "java.naming", "jdk.unsupported"));
    if (Runtime.version().feature() < 22) {
      missing.add("jdk.crypto.ec"); // TLS needs it, and later releases have it in java.base.
    }
    missing.removeIf(name -> ModuleLayer.boot().findModule(name).isPresent());
    if (!missing.isEmpty()) {
      throw new CommandException(
          "this Java lacks " + String.join(", ", missing),
          "Use a whole JRE, or add what it lacks to jlink's --add-modules.");
    }
  }
}
