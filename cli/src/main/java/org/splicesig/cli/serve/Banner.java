package org.splicesig.cli.serve;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.splicesig.grpc.SplicesigServer;

/** What a server prints once it is ready: its addresses, and a call to try. */
public final class Banner {
  private Banner() {}

  /** Returns the first line, which scripts wait for. */
  public static String listening(InetSocketAddress address) {
    return "listening on " + show(address);
  }

  /** Returns a line for each of its addresses. */
  public static String addresses(SplicesigServer server) {
    List<String> lines = new ArrayList<>(List.of(listening(server.address())));
    server.adminGrpcAddress().ifPresent(address -> lines.add("admin grpc on " + show(address)));
    server.adminHttpAddress().ifPresent(address -> lines.add("admin http on " + show(address)));
    return String.join("\n", lines);
  }

  static String of(SplicesigServer server) {
    return addresses(server) + "\nTry:\n  " + call(server);
  }

  private static String call(SplicesigServer server) {
    InetSocketAddress address = server.address();
    String target =
        address.getAddress().isAnyLocalAddress() ? "localhost:" + address.getPort() : show(address);
    if (target.startsWith("[")) {
      target = "'" + target + "'";
    }
    String command =
        "grpcurl "
            + (server.usesTls() ? "-cacert \"$CA_FILE\" " : "-plaintext ")
            + (server.authenticatesClients() ? "-H \"authorization: Bearer $TOKEN\" " : "");
    Set<String> keys = server.signStats().keySet();
    if (keys.isEmpty()) {
      return command + target + " describe splicesig.v1.VerificationService";
    }
    // Key names hold nothing that JSON or a shell would need escaped.
    String key =
        keys.size() == 1 || keys.contains("default")
            ? ""
            : ",\"key\":\"" + keys.iterator().next() + "\"";
    return command
        + ("-d '{\"items\":[{\"message\":\"aGk=\"" + key + "}]}' ")
        + target
        + " splicesig.v1.SigningService/Sign";
  }

  private static String show(InetSocketAddress address) {
    InetAddress host = address.getAddress();
    String text = host.getHostAddress();
    if (host instanceof Inet6Address) {
      text = "[" + text.replaceFirst("(^|:)(0(:|$)){2,}", "::") + "]";
    }
    return text + ":" + address.getPort();
  }
}
