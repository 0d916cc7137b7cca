package org.splicesig.cosign;

import io.grpc.ManagedChannel;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.grpc.addon.MemberChannels;
import org.splicesig.grpc.client.ServerAddress;

/** Creates gRPC channels to a roster's addresses, with the caller's credentials. */
final class RosterChannels {
  private RosterChannels() {}

  static MemberChannels to(Roster roster, UnaryOperator<SplicesigClient> credentials) {
    return new MemberChannels(roster.members().size(), dial(roster, credentials));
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

  /** Builds trial channels, without connecting, so that bad credentials fail before any round. */
  static void check(Roster roster, UnaryOperator<SplicesigClient> credentials) {
    roster.members().stream()
        .flatMap(member -> member.address().stream())
        // Try one standard and one non-standard host name, since TLS refuses the latter.
        .collect(
            Collectors.toMap(
                address -> ServerAddress.parse(address).isStandard(),
                address -> address,
                (first, last) -> last))
        .values()
        .forEach(address -> credentials.apply(SplicesigClient.at(address)).channel().shutdownNow());
  }
}
