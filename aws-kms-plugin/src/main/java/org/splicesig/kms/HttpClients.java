package org.splicesig.kms;

import java.net.URI;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.http.urlconnection.ProxyConfiguration;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;

/** The timeouts and the proxy for calls to AWS. */
final class HttpClients {
  /** Leaves time to try again after a connection that has died in silence. */
  private static final Duration SOCKET_TIMEOUT = Duration.ofSeconds(3);

  private HttpClients() {}

  /** Returns a client for an endpoint, or for AWS's own if that is null. */
  static UrlConnectionHttpClient.Builder to(@Nullable URI endpoint) {
    boolean proxied =
        endpoint == null || !endpoint.getHost().matches("localhost|127(\\.\\d+){3}|\\[::1]");
    return UrlConnectionHttpClient.builder()
        .connectionTimeout(SOCKET_TIMEOUT)
        .socketTimeout(SOCKET_TIMEOUT)
        .proxyConfiguration(
            ProxyConfiguration.builder()
                // This chooses between HTTPS_PROXY and HTTP_PROXY, and the SDK's default is http.
                .scheme(endpoint == null ? "https" : endpoint.getScheme())
                .useSystemPropertyValues(proxied)
                .useEnvironmentVariablesValues(proxied)
                .build());
  }
}
