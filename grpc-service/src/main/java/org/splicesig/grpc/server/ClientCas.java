package org.splicesig.grpc.server;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** Checks open connections' certificates against the present client CAs. Thread-safe. */
final class ClientCas {
  static final ClientCas NONE = new ClientCas(List.of(), null);

  private final List<X509Certificate> roots;
  private final @Nullable X509TrustManager manager;

  /**
   * For each accepted certificate, the earliest expiry in its chain. This saves a path check on
   * every frame. An entry lasts as long as a connection holds the certificate.
   */
  private final Map<X509Certificate, Instant> acceptedUntil =
      Collections.synchronizedMap(new WeakHashMap<>());

  private ClientCas(List<X509Certificate> roots, @Nullable X509TrustManager manager) {
    this.roots = roots;
    this.manager = manager;
  }

  /** Returns the CAs in these settings: this object, with its cache, if they are unchanged. */
  ClientCas updatedTo(ServiceSettings.@Nullable Tls tls) {
    if (tls == null || tls.clientCas().isEmpty()) {
      return NONE;
    }
    if (tls.clientCas().equals(roots)) {
      return this;
    }
    try {
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (X509Certificate root : tls.clientCas()) {
        store.setCertificateEntry(Integer.toString(store.size()), root);
      }
      TrustManagerFactory factory =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      factory.init(store);
      return new ClientCas(tls.clientCas(), (X509TrustManager) factory.getTrustManagers()[0]);
    } catch (GeneralSecurityException | IOException e) {
      Service.LOG.log(System.Logger.Level.ERROR, "no client certificate can be checked", e);
      return NONE;
    }
  }

  /** Returns whether a client's certificate, followed by its issuers, leads to one of these. */
  boolean issued(List<X509Certificate> chain) {
    X509Certificate own = chain.get(0);
    Instant now = Instant.now(); // The clock that the trust manager uses.
    if (manager == null || now.isBefore(acceptedUntil.getOrDefault(own, Instant.MIN))) {
      return manager != null;
    }
    try {
      manager.checkClientTrusted(
          chain.toArray(X509Certificate[]::new), own.getPublicKey().getAlgorithm());
    } catch (CertificateException e) {
      return false;
    }
    chain.stream()
        .map(certificate -> certificate.getNotAfter().toInstant())
        .filter(now::isBefore)
        .min(Instant::compareTo)
        .ifPresent(until -> acceptedUntil.put(own, until));
    return true;
  }
}
