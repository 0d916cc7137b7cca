package org.splicesig.cosign;

import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.splicesig.cosign.net.Peers;
import org.splicesig.grpc.SplicesigClient;

/** Joins a roster's addresses to the credentials for calling them. */
final class Connections {
  private Connections() {}

  static Peers to(Roster roster, UnaryOperator<SplicesigClient> credentials) {
    return new Peers(addresses(roster), credentials);
  }

  static List<Optional<String>> addresses(Roster roster) {
    return roster.members().stream().map(Member::address).toList();
  }

  /** Throws now what the first round would find. A channel connects only when it is used. */
  static void check(Roster roster, UnaryOperator<SplicesigClient> credentials) {
    roster.members().stream()
        .flatMap(member -> member.address().stream())
        .reduce((first, last) -> last)
        .ifPresent(
            address -> credentials.apply(SplicesigClient.at(address)).channel().shutdownNow());
  }
}
