package org.splicesig.cli.serve;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.splicesig.grpc.SplicesigServer;

/** What a server prints once it is ready: its addresses, and a call to try. */
final class Banner {
  private Banner() {}

  static String of(SplicesigServer server) {
    List<String> lines = new ArrayList<>();
    lines.add("listening on " + show(server.address()));
    server.adminGrpcAddress().ifPresent(address -> lines.add("admin grpc on " + show(address)));
    server.adminHttpAddress().ifPresent(address -> lines.add("admin http on " + show(address)));
    lines.add("Try:");
    lines.add("  " + call(server));
    return String.join("\n", lines);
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
