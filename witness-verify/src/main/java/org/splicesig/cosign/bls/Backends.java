package org.splicesig.cosign.bls;

import java.lang.System.Logger.Level;
import java.util.function.Supplier;

/** Chooses blst or BouncyCastle for the BLS arithmetic, once, on first use. */
final class Backends {
  static final Backend CHOSEN =
      "bouncycastle".equalsIgnoreCase(System.getProperty("splicesig.bls"))
              || "false".equalsIgnoreCase(System.getProperty("splicesig.native"))
          ? new BouncyCastleBackend()
          : orFallback(() -> new BlstBackend());

  private Backends() {}

  static Backend orFallback(Supplier<Backend> preferred) {
    try {
      return preferred.get();
    } catch (LinkageError | RuntimeException e) {
      // Expected on platforms that jblst has no build for, so not a warning.
      System.getLogger(Backends.class.getName())
          .log(Level.DEBUG, "blst is unusable here; using BouncyCastle", e);
      return new BouncyCastleBackend();
    }
  }
}
