package org.splicesig.kms;

import java.net.URI;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.http.urlconnection.ProxyConfiguration;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;

/** The timeouts and the proxy for calls to AWS. */
final class HttpClients {
  /** Short enough to leave time for a retry when a connection stops responding. */
  private static final Duration SOCKET_TIMEOUT = Duration.ofSeconds(3);

  private HttpClients() {}

  /** Returns a client builder for {@code endpoint}, or for AWS's own endpoint if it is null. */
  static UrlConnectionHttpClient.Builder to(@Nullable URI endpoint) {
    return UrlConnectionHttpClient.builder()
        .connectionTimeout(SOCKET_TIMEOUT)
        .socketTimeout(SOCKET_TIMEOUT)
        .proxyConfiguration(proxy(endpoint));
  }

  private static ProxyConfiguration proxy(@Nullable URI endpoint) {
    ProxyConfiguration.Builder explicit =
        ProxyConfiguration.builder()
            .useSystemPropertyValues(false)
            .useEnvironmentVariablesValues(false);
    if (endpoint != null && endpoint.getHost().matches("localhost|127(\\.\\d+){3}|\\[::1]")) {
      return explicit.build();
    }
    // The scheme chooses between HTTPS_PROXY and HTTP_PROXY, and the SDK's default is http.
    String scheme = endpoint == null ? "https" : endpoint.getScheme();
    ProxyConfiguration found = ProxyConfiguration.builder().scheme(scheme).build();
    if (scheme.equals("http") || found.host() == null || found.password() == null) {
      return found;
    }
    // Drop the proxy's password: the SDK would send it through the tunnel to AWS, not to the proxy.
    return explicit
        .endpoint(URI.create("http://" + found.host() + ":" + found.port()))
        .nonProxyHosts(found.nonProxyHosts())
        .build();
  }
}
