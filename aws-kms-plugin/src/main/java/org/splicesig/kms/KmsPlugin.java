package org.splicesig.kms;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.SealerPlugin;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProviderChain;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider;
import software.amazon.awssdk.auth.credentials.SystemPropertyCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.retries.api.RetryStrategy;
import software.amazon.awssdk.services.kms.KmsClient;

/** The plug-in named {@code aws-kms}; see {@code docs/sealers.md}. Thread-safe. */
public final class KmsPlugin implements SealerPlugin {
  /** Below the default seal timeout of 10 s, so that KMS's own error is the one reported. */
  private static final Duration CALL_TIMEOUT = Duration.ofSeconds(9);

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

  @Override
  public boolean keyMayChange(Map<String, String> settings) {
    return KmsSettings.parse(settings).isAlias();
  }

  private static KmsClient client(KmsSettings settings) throws IOException {
    Region region = Region.of(settings.region());
    return KmsClient.builder()
        .region(region)
        .endpointOverride(settings.endpoint())
        .credentialsProvider(credentials(settings.credentialsFile(), region))
        .defaultsMode(DefaultsMode.STANDARD)
        .httpClientBuilder(HttpClients.to(settings.endpoint()))
        .overrideConfiguration(
            client -> client.apiCallTimeout(CALL_TIMEOUT).retryStrategy(retries()))
        .build();
  }

  /** No circuit breaker: the seal rate is already capped, and giving up fails a whole batch. */
  private static RetryStrategy retries() {
    return AwsRetryStrategy.standardRetryStrategy().toBuilder()
        .maxAttempts(ATTEMPTS)
        .backoffStrategy(BACKOFF)
        .throttlingBackoffStrategy(BACKOFF)
        .circuitBreakerEnabled(false)
        .build();
  }

  private static AwsCredentialsProvider credentials(@Nullable Path file, Region region)
      throws IOException {
    if (file != null) {
      return CredentialsFile.open(file);
    }
    if (!WebIdentity.isConfigured()) {
      return DefaultCredentialsProvider.builder().build();
    }
    // The first three providers of the SDK's default chain, in the same order.
    return AwsCredentialsProviderChain.of(
        SystemPropertyCredentialsProvider.create(),
        EnvironmentVariableCredentialsProvider.create(),
        new WebIdentity(region));
  }
}
