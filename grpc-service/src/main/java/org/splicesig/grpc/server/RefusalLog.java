package org.splicesig.grpc.server;

import io.grpc.Status;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.splicesig.TimeSource;
import org.splicesig.grpc.addon.LimitedLog;

/**
 * Counts and logs what is refused for bad credentials, missing rights or an unreadable request.
 * Thread-safe.
 *
 * <p>Lines are rate-limited per client and status code, so a flood hides no other client's
 * refusals. Unauthenticated peers share one limit. A line never contains text from a client.
 */
final class RefusalLog {
  private record Kind(String client, Status.Code code) {}

  private final Metrics metrics;
  private final TimeSource time;
  private final LongAdder unauthenticated = new LongAdder();
  private final Map<Kind, LimitedLog> logs = new ConcurrentHashMap<>();

  RefusalLog(Metrics metrics, TimeSource time) {
    this.metrics = metrics;
    this.time = time;
    metrics.counter(
        "splicesig.unauthenticated", "Calls refused for their credentials", unauthenticated::sum);
  }

  /**
   * Notes the status that the server ends a call with, if it is about credentials or rights.
   *
   * @param client empty if it is not known
   */
  void callClosed(Connection connection, String client, Status status) {
    switch (status.getCode()) {
      case UNAUTHENTICATED -> unauthenticated.increment();
      case PERMISSION_DENIED -> metrics.clients.of(client).denied.increment();
      default -> {
        return;
      }
    }
    log(connection, client, "a call", status);
  }

  void requestUnreadable(Connection connection, String client, Status status) {
    log(connection, client, "a request", status);
  }

  /** Notes items that the client may not sign. The key is null if they named none that exists. */
  void itemsDenied(
      Connection connection, String client, @Nullable NamedKey key, int messages, String why) {
    metrics.clients.of(client).denied.add(messages);
    if (key != null) {
      metrics.deniedItems(key).add(messages);
    }
    logOf(client, Status.Code.PERMISSION_DENIED)
        .warn(
            () ->
                line(
                    key == null ? "an item" : "an item for key " + key.name,
                    connection,
                    client,
                    why));
  }

  private void log(Connection connection, String client, String what, Status status) {
    logOf(client, status.getCode())
        .warn(() -> line(what, connection, client, status.getDescription()));
  }

  private LimitedLog logOf(String client, Status.Code code) {
    return logs.computeIfAbsent(new Kind(client, code), absent -> new LimitedLog(time));
  }

  private static String line(
      String what, Connection connection, String client, @Nullable String why) {
    String who = (client.isEmpty() ? "" : "client " + client + " at ") + connection.peer();
    return "refused " + what + " from " + who + ": " + why;
  }
}
