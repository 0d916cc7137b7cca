package org.splicesig.grpc.client;

import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.Limit;
import org.splicesig.internal.RunnerSettings;

/** A client's settings. Whatever is opened from them copies what it needs. */
public final class Options {
  public final Address address;
  public final RunnerSettings runner = new RunnerSettings();
  public @Nullable Supplier<String> token;
  public boolean plaintextToken;
  public boolean tls;
  public @Nullable Path caFile;
  public @Nullable Path certificateFile;
  public @Nullable Path keyFile;
  public long timeoutNanos = TimeUnit.SECONDS.toNanos(30);
  public Limit capacity = new Limit(131_072, 64 << 20);
  public int routes = 16;

  public Options(String address) {
    this.address = Address.parse(address);
    runner.threads = 1;
  }
}
