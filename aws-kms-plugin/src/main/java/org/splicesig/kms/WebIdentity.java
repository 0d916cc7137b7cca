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
 * Exchanges a web identity token for credentials at STS, as on EKS. It replaces the SDK's default
 * provider, whose STS client ignores the key's region and the proxy. Thread-safe.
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
