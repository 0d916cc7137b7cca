package org.splicesig.grpc.client;

import io.grpc.ChannelCredentials;
import io.grpc.Grpc;
import io.grpc.ManagedChannelBuilder;
import io.grpc.netty.NettyChannelBuilder;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import org.splicesig.internal.Require;

/** A server's host and port. An IPv6 host is stored without brackets. */
public record ServerAddress(String host, int port) {
  /** Parses without resolving, and throws {@link IllegalArgumentException} if it is malformed. */
  public static ServerAddress parse(String text) {
    InetSocketAddress address = Require.hostAndPort(text);
    return new ServerAddress(address.getHostString(), address.getPort());
  }

  public ManagedChannelBuilder<?> channel(ChannelCredentials security) {
    return isStandard()
        ? NettyChannelBuilder.forAddress(host, port, security)
        : Grpc.newChannelBuilder(SystemResolver.TARGET, security, SystemResolver.registryFor(this));
  }

  /** Returns whether the host is valid in a URI or a certificate. One with an underscore is not. */
  public boolean isStandard() {
    try {
      return new URI("//" + this).getHost() != null;
    } catch (URISyntaxException e) {
      return false;
    }
  }

  /** Does no DNS lookup, since a name that resolves to loopback now may not do so later. */
  boolean isLoopback() {
    return !loopbackSockets().isEmpty();
  }

  /** Returns this address's loopback sockets: two for {@code localhost}, else one or none. */
  List<InetSocketAddress> loopbackSockets() {
    List<String> hosts =
        host.equalsIgnoreCase("localhost") ? List.of("127.0.0.1", "::1") : List.of(host);
    return hosts.stream()
        .map(NetUtil::createInetAddressFromIpAddressString)
        .filter(ip -> ip != null && ip.isLoopbackAddress())
        .map(ip -> new InetSocketAddress(ip, port))
        .toList();
  }

  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
