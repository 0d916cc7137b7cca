package org.splicesig.internal.crypto;

import java.lang.System.Logger.Level;
import java.security.Provider;
import org.jspecify.annotations.Nullable;

/** Finds the optional Amazon Corretto Crypto Provider, once, and never registers it. */
final class Accp {
  /** The provider, or null if it is absent, turned off or unhealthy. */
  static final @Nullable Provider PROVIDER = load();

  private Accp() {}

  private static @Nullable Provider load() {
    if ("false".equalsIgnoreCase(System.getProperty("splicesig.native"))) {
      return null;
    }
    try {
      Class<?> type =
          Class.forName("com.amazon.corretto.crypto.provider.AmazonCorrettoCryptoProvider");
      Provider provider = (Provider) type.getField("INSTANCE").get(null);
      type.getMethod("assertHealthy").invoke(provider);
      return provider;
    } catch (ClassNotFoundException absent) {
      return null;
    } catch (ReflectiveOperationException | LinkageError | RuntimeException e) {
      // Expected on platforms that ACCP has no build for, so not a warning.
      System.getLogger(Accp.class.getName())
          .log(Level.DEBUG, "ACCP is unusable here; using BouncyCastle", e);
      return null;
    }
  }
}
