package org.splicesig.threshold.net;

import com.google.protobuf.ByteString;
import io.grpc.Attributes;
import io.grpc.Grpc;
import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.Set;
import java.util.stream.Collectors;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.X509ExtendedTrustManager;

/**
 * Trusts exactly these keys. The handshake proves that the peer holds the key of its first
 * certificate, so nothing else in a certificate matters: no issuer, name or date.
 *
 * <p>A plain {@code X509TrustManager} would be wrapped in one that also checks the host name.
 */
final class PinnedKeys extends X509ExtendedTrustManager {
  private final Set<ByteString> keys;

  PinnedKeys(Collection<Contact> trusted) {
    keys = trusted.stream().map(Contact::key).collect(Collectors.toUnmodifiableSet());
  }

  /** Returns the identity at the other end of a connection, or no bytes if there is none. */
  static ByteString keyOf(Attributes transport) {
    SSLSession session = transport.get(Grpc.TRANSPORT_ATTR_SSL_SESSION);
    try {
      return session == null ? ByteString.EMPTY : keyOf(session.getPeerCertificates()[0]);
    } catch (SSLPeerUnverifiedException e) {
      return ByteString.EMPTY;
    }
  }

  private static ByteString keyOf(java.security.cert.Certificate certificate) {
    return ByteString.copyFrom(certificate.getPublicKey().getEncoded());
  }

  private void check(X509Certificate[] chain) throws CertificateException {
    if (chain.length == 0 || !keys.contains(keyOf(chain[0]))) {
      throw new CertificateException("its identity is not the one in the roster");
    }
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
    check(chain);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket)
      throws CertificateException {
    check(chain);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine)
      throws CertificateException {
    check(chain);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
    check(chain);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket)
      throws CertificateException {
    check(chain);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine)
      throws CertificateException {
    check(chain);
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return new X509Certificate[0];
  }
}
