package org.splicesig.grpc.server;

import io.grpc.netty.GrpcSslContexts;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.ApplicationProtocolNegotiator;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSessionContext;

/**
 * A TLS context whose key, certificates and authorities are swapped together. Each swap also drops
 * the session cache, so a client cannot resume a session after its CA is removed.
 */
final class ReloadableTls extends SslContext {
  private volatile SslContext current;
  private ServiceSettings.Tls settings;

  ReloadableTls(ServiceSettings.Tls tls) {
    current = build(tls);
    settings = tls;
  }

  /** For one thread at a time. */
  void replace(ServiceSettings.Tls tls) {
    if (!tls.equals(settings)) {
      current = build(tls);
      settings = tls;
    }
  }

  static SslContext build(ServiceSettings.Tls tls) {
    try {
      SslContextBuilder builder =
          GrpcSslContexts.configure(SslContextBuilder.forServer(tls.key(), tls.chain()));
      if (!tls.clientCas().isEmpty()) {
        // Optional, so that a client can use a token instead, or learn why it is refused.
        builder.trustManager(tls.clientCas()).clientAuth(ClientAuth.OPTIONAL);
      }
      return builder.build();
    } catch (SSLException e) {
      throw new IllegalArgumentException("the TLS key and certificates cannot be used: " + e, e);
    }
  }

  @Override
  public boolean isClient() {
    return false;
  }

  @Override
  public List<String> cipherSuites() {
    return current.cipherSuites();
  }

  @Override
  @SuppressWarnings("deprecation") // Netty still requires it, and gRPC reads it.
  public ApplicationProtocolNegotiator applicationProtocolNegotiator() {
    return current.applicationProtocolNegotiator();
  }

  @Override
  public SSLEngine newEngine(ByteBufAllocator allocator) {
    return current.newEngine(allocator);
  }

  @Override
  public SSLEngine newEngine(ByteBufAllocator allocator, String peerHost, int peerPort) {
    return current.newEngine(allocator, peerHost, peerPort);
  }

  @Override
  public SSLSessionContext sessionContext() {
    return current.sessionContext();
  }
}
