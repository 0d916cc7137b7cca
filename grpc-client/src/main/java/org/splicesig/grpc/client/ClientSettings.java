package org.splicesig.grpc.client;

import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.grpc.PlaintextException;
import org.splicesig.internal.Limit;
import org.splicesig.internal.RunnerSettings;

/** A client's settings. Each signer, verifier or channel copies what it needs when it opens. */
public final class ClientSettings {
  public final ServerAddress address;
  public final RunnerSettings runner = new RunnerSettings();
  public @Nullable Supplier<String> token;
  public boolean plaintextToken;
  public boolean plaintextAnswers;
  public boolean tls;
  public @Nullable Path caFile;
  public @Nullable Path certificateFile;
  public @Nullable Path keyFile;
  public long timeoutNanos = TimeUnit.SECONDS.toNanos(30);
  public Limit capacity = new Limit(131_072, 64 << 20);
  public int routes = 16;

  public ClientSettings(String address) {
    this.address = ServerAddress.parse(address);
    runner.threads = 1;
  }

  /** Throws if a token would cross the network in plain text without the caller's consent. */
  void requireTokenProtected() {
    if (token != null && !plaintextToken && isExposed()) {
      throw new PlaintextException(
          "refusing to send a token to " + address + " in plain text, where others could read it");
    }
  }

  /** Throws if unsigned answers would cross the network in plain text without consent. */
  void requireAnswersProtected(String answers) {
    if (!plaintextAnswers && isExposed()) {
      throw new PlaintextException(
          ("refusing to trust " + answers + " from " + address)
              + " in plain text, where others could change them\n"
              + "Call tls(), or allowPlaintext() on a network that is protected by other means.");
    }
  }

  private boolean isExposed() {
    return !tls && !address.isLoopback();
  }
}
