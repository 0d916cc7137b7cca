package org.splicesig.kms;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.SealerPlugin;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.http.urlconnection.ProxyConfiguration;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileFileSupplier;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.retries.api.RetryStrategy;
import software.amazon.awssdk.services.kms.KmsClient;

/** The plug-in named {@code aws-kms}; see {@code docs/sealers.md}. Thread-safe. */
public final class KmsPlugin implements SealerPlugin {
  /** Just inside a queue's default deadline, so that the error is KMS's and not "timed out". */
  private static final Duration CALL_TIMEOUT = Duration.ofSeconds(9);

  /** Leaves time to try again after a connection that has died in silence. */
  private static final Duration SOCKET_TIMEOUT = Duration.ofSeconds(3);

  private static final BackoffStrategy BACKOFF =
      BackoffStrategy.exponentialDelay(Duration.ofMillis(50), Duration.ofSeconds(1));
  static final int ATTEMPTS = 12;

  @Override
  public String name() {
    return "aws-kms";
  }

  @Override
  public Sealer open(Map<String, String> settings) throws IOException {
    KmsSettings parsed = KmsSettings.parse(settings);
    KmsClient client = client(parsed);
    try {
      return KmsSealer.open(client, parsed.keyId());
    } catch (IOException | RuntimeException e) {
      client.close();
      throw e;
    }
  }

  private static KmsClient client(KmsSettings settings) throws IOException {
    boolean proxy = !settings.onLoopback();
    return KmsClient.builder()
        .region(Region.of(settings.region()))
        .endpointOverride(settings.endpoint())
        .credentialsProvider(credentials(settings))
        .defaultsMode(DefaultsMode.STANDARD)
        .httpClientBuilder(
            UrlConnectionHttpClient.builder()
                .connectionTimeout(SOCKET_TIMEOUT)
                .socketTimeout(SOCKET_TIMEOUT)
                .proxyConfiguration(
                    ProxyConfiguration.builder()
                        .useSystemPropertyValues(proxy)
                        .useEnvironmentVariablesValues(proxy)
                        .build()))
        .overrideConfiguration(
            client -> client.apiCallTimeout(CALL_TIMEOUT).retryStrategy(retries()))
        .build();
  }

  /** Has no circuit breaker: the queue's cap already bounds the load, and a batch is at stake. */
  private static RetryStrategy retries() {
    return AwsRetryStrategy.standardRetryStrategy().toBuilder()
        .maxAttempts(ATTEMPTS)
        .backoffStrategy(BACKOFF)
        .throttlingBackoffStrategy(BACKOFF)
        .circuitBreakerEnabled(false)
        .build();
  }

  private static AwsCredentialsProvider credentials(KmsSettings settings) throws IOException {
    Path file = settings.credentialsFile();
    if (file == null) {
      return DefaultCredentialsProvider.builder().build();
    }
    if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
      throw new IOException("cannot read the credentials_file " + file);
    }
    try {
      AwsCredentialsProvider provider =
          ProfileCredentialsProvider.builder()
              .profileFile(
                  ProfileFileSupplier.reloadWhenModified(file, ProfileFile.Type.CREDENTIALS))
              .profileName("default")
              .build();
      provider.resolveCredentials();
      return provider;
    } catch (RuntimeException e) {
      throw new IOException(
          "the credentials_file "
              + file
              + " needs a [default] profile with aws_access_key_id and aws_secret_access_key",
          e);
    }
  }
}
