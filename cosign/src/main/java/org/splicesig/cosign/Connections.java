package org.splicesig.cosign;

import io.grpc.ManagedChannel;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.splicesig.cosign.net.Peers;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.grpc.client.Address;

/** Joins a roster's addresses to the credentials for calling them. */
final class Connections {
  private Connections() {}

  static Peers to(Roster roster, UnaryOperator<SplicesigClient> credentials) {
    return new Peers(roster.members().size(), dial(roster, credentials));
  }

  static IntFunction<ManagedChannel> dial(
      Roster roster, UnaryOperator<SplicesigClient> credentials) {
    return member -> {
      String address =
          roster
              .members()
              .get(member)
              .address()
              .orElseThrow(() -> new IllegalStateException("the roster has no address for it"));
      return credentials.apply(SplicesigClient.at(address)).channel();
    };
  }

  /** Throws now what the first round would find. A channel connects only when it is used. */
  static void check(Roster roster, UnaryOperator<SplicesigClient> credentials) {
    roster.members().stream()
        .flatMap(member -> member.address().stream())
        // One of each kind is enough, and TLS refuses a host name that is not standard.
        .collect(
            Collectors.toMap(
                address -> Address.parse(address).isStandard(),
                address -> address,
                (first, last) -> last))
        .values()
        .forEach(address -> credentials.apply(SplicesigClient.at(address)).channel().shutdownNow());
  }
}
