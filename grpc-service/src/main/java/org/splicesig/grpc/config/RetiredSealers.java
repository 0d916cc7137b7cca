package org.splicesig.grpc.config;

import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.splicesig.TimeSource;
import org.splicesig.grpc.server.Settings;
import org.splicesig.keys.Sealer;

/** Replaced sealers, which stay open until the queues can have no more use for them. */
final class RetiredSealers {
  /** Twice what the service promises, since closing late costs nothing. */
  private static final Duration LINGER = Duration.ofMinutes(1);

  private record Retired(Sealer sealer, long closeAt) {}

  private final List<Retired> retired = new ArrayList<>();
  private final TimeSource time;

  RetiredSealers(TimeSource time) {
    this.time = time;
  }

  void retire(List<Sealer> sealers, Settings ranUnder) {
    Duration timeout =
        ranUnder.keys().values().stream()
            .map(key -> Objects.requireNonNullElse(key.tuning().sealTimeout(), Duration.ZERO))
            .max(Duration::compareTo)
            .orElse(Duration.ZERO);
    long closeAt = time.nanoTime() + LINGER.plus(timeout).toNanos();
    sealers.forEach(sealer -> retired.add(new Retired(sealer, closeAt)));
  }

  void closeDue() {
    long now = time.nanoTime();
    retired.stream().filter(old -> now - old.closeAt >= 0).forEach(old -> close(old.sealer));
    retired.removeIf(old -> now - old.closeAt >= 0);
  }

  void closeAll() {
    retired.forEach(old -> close(old.sealer));
    retired.clear();
  }

  static void close(Sealer sealer) {
    if (sealer instanceof AutoCloseable closeable) {
      try {
        closeable.close();
      } catch (Exception | LinkageError e) {
        Reloader.LOG.log(Level.WARNING, "a sealer failed to close: " + ConfigException.reason(e));
      }
    }
  }
}
