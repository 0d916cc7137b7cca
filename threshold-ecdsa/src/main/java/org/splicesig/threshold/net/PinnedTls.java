package org.splicesig.threshold.net;

import io.grpc.ManagedChannel;
import io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.NettySslContextChannelCredentials;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.security.KeyPair;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import org.splicesig.grpc.addon.MemberChannels;
import org.splicesig.grpc.client.ServerAddress;

/** One member's end of mutual TLS 1.3 with pinned keys. Thread-safe. */
public final class PinnedTls {

  private final PrivateKey key;
  private final X509Certificate certificate;

  public PinnedTls(KeyPair identity) {
    key = identity.getPrivate();
    certificate = SelfSigned.of(identity);
  }

  /** Returns channels to the parties, by number. Each accepts only that party's key. */
  public MemberChannels dial(MemberDirectory directory) {
    return new MemberChannels(
        directory.parties().size() + 1, party -> channel(directory.party(party)));
  }

  private ManagedChannel channel(Contact party) {
    ServerAddress address = Objects.requireNonNull(party.address());
    SslContextBuilder client = SslContextBuilder.forClient().keyManager(key, certificate);
    return address
        .channel(NettySslContextChannelCredentials.create(context(client, List.of(party))))
        .directExecutor()
        .disableRetry()
        .disableServiceConfigLookUp()

        // Without pings, a connection to a host that has vanished would last for many minutes.
        .keepAliveTime(PartyServer.PING_SECONDS, TimeUnit.SECONDS)
        .keepAliveTimeout(PartyServer.PING_SECONDS, TimeUnit.SECONDS)
        .keepAliveWithoutCalls(true)
        .build();
  }

  SslContext server(Collection<Contact> callers) {
    return context(
        SslContextBuilder.forServer(key, certificate).clientAuth(ClientAuth.REQUIRE), callers);
  }

  private static SslContext context(SslContextBuilder builder, Collection<Contact> trusted) {
    try {
      return GrpcSslContexts.configure(builder)
          .protocols("TLSv1.3")
          .trustManager(new PinnedKeys(trusted))
          .build();
    } catch (SSLException e) {
      throw new IllegalStateException("this Java cannot set up TLS 1.3", e);
    }
  }
}
