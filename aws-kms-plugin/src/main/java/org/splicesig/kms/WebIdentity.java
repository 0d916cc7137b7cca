package org.splicesig.kms;

import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.core.SdkSystemSetting;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.auth.StsWebIdentityTokenFileCredentialsProvider;

/**
 * Credentials that STS gives for a web identity's token, as on EKS. The default chain's provider
 * makes its own STS client, which knows neither the key's region nor the proxy. Thread-safe.
 */
final class WebIdentity implements AwsCredentialsProvider, AutoCloseable {
  private final StsClient sts;
  private final StsWebIdentityTokenFileCredentialsProvider provider;

  WebIdentity(Region region) {
    sts =
        StsClient.builder()
            .region(region)
            .credentialsProvider(AnonymousCredentialsProvider.create())
            .defaultsMode(DefaultsMode.STANDARD)
            .httpClientBuilder(HttpClients.to(null))
            .build();
    provider = StsWebIdentityTokenFileCredentialsProvider.builder().stsClient(sts).build();
  }

  static boolean isConfigured() {
    return SdkSystemSetting.AWS_WEB_IDENTITY_TOKEN_FILE.getStringValue().isPresent()
        && SdkSystemSetting.AWS_ROLE_ARN.getStringValue().isPresent();
  }

  @Override
  public AwsCredentials resolveCredentials() {
    return provider.resolveCredentials();
  }

  @Override
  public void close() {
    provider.close();
    sts.close();
  }
}
