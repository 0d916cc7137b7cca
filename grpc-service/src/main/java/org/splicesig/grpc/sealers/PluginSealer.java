package org.splicesig.grpc.sealers;

import java.io.Closeable;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.VerifyingKey;

/** Calls a plug-in's sealer under the plug-in's class loader. Thread-safe if that sealer is. */
public final class PluginSealer implements Sealer, Closeable {
  private final PluginLoader loader;
  private final Sealer sealer;
  private final VerifyingKey publicKey;
  private final boolean keyMayChange;

  PluginSealer(PluginLoader loader, Sealer sealer, BooleanSupplier keyMayChange) {
    this.loader = loader;
    this.sealer = Objects.requireNonNull(sealer, "it gave no sealer");
    try {
      this.publicKey =
          Objects.requireNonNull(loader.run(sealer::publicKey), "it gave no public key");
      this.keyMayChange = loader.run(keyMayChange::getAsBoolean);
    } catch (RuntimeException | Error e) {
      try {
        closeSealer();
      } catch (Exception alsoFailed) {
        e.addSuppressed(alsoFailed);
      }
      throw e;
    }
  }

  /** Returns whether the plug-in says that the same settings may open another key later. */
  public boolean keyMayChange() {
    return keyMayChange;
  }

  @Override
  public VerifyingKey publicKey() {
    return publicKey;
  }

  @Override
  public CompletionStage<byte[]> seal(byte[] data) {
    return loader.run(() -> sealer.seal(data));
  }

  @Override
  public double sealsPerSecond() {
    return loader.run(sealer::sealsPerSecond);
  }

  @Override
  public int epochLength() {
    return loader.run(sealer::epochLength);
  }

  @Override
  public void appended(byte[] head, byte @Nullable [] seal) {
    loader.run(
        () -> {
          sealer.appended(head, seal);
          return true;
        });
  }

  @Override
  public void close() throws IOException {
    try {
      closeSealer();
    } catch (Exception e) {
      throw new IOException("cannot close the plug-in's " + publicKey + ": " + e, e);
    }
  }

  private void closeSealer() throws Exception {
    if (sealer instanceof AutoCloseable closeable) {
      loader.run(
          () -> {
            closeable.close();
            return true;
          });
    }
  }
}
