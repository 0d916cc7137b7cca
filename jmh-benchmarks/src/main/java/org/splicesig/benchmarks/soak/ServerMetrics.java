package org.splicesig.benchmarks.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The server's metrics at one moment.
 *
 * @param series each value by its name and labels, without the leading {@code splicesig_}
 */
record ServerMetrics(Map<String, Long> series) {
  private static final String PREFIX = "splicesig_";
  private static final int PATIENCE_MILLIS = 60_000;

  static ServerMetrics read(SoakServerFiles site) throws IOException {
    URLConnection connection =
        URI.create("http://" + site.admin + "/metrics").toURL().openConnection(Proxy.NO_PROXY);
    connection.setReadTimeout(PATIENCE_MILLIS);
    Map<String, Long> series = new HashMap<>();
    try (InputStream in = connection.getInputStream()) {
      for (String line : new String(in.readAllBytes(), UTF_8).lines().toList()) {
        int space = line.lastIndexOf(' ');
        // No series that the soak reads is infinite.
        if (line.startsWith(PREFIX) && !line.endsWith("Inf")) {
          series.put(
              line.substring(PREFIX.length(), space),
              (long) Double.parseDouble(line.substring(space)));
        }
      }
    }
    return new ServerMetrics(series);
  }

  /** Returns how much each series has risen. */
  ServerMetrics since(ServerMetrics earlier) {
    Map<String, Long> rises = new HashMap<>();
    series.forEach((name, value) -> rises.put(name, value - earlier.series.getOrDefault(name, 0L)));
    return new ServerMetrics(rises);
  }

  /** Returns the values of the series that begin with this, and throws if there are none. */
  List<Long> all(String prefix) {
    List<Long> values =
        series.entrySet().stream()
            .filter(entry -> entry.getKey().startsWith(prefix))
            .map(Map.Entry::getValue)
            .toList();
    if (values.isEmpty()) {
      throw new IllegalStateException("the server has no metric " + prefix);
    }
    return values;
  }

  long sum(String prefix) {
    return all(prefix).stream().mapToLong(Long::longValue).sum();
  }
}
