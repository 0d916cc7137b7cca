package org.splicesig.cli;

import java.util.ArrayList;
import java.util.List;
import org.splicesig.cli.io.CommandException;

/** Refuses a JRE that lacks a module, which would later look like a bad key or peer. */
final class JreModuleCheck {
  private JreModuleCheck() {}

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
