package org.splicesig.kms;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.exception.SdkServiceException;
import software.amazon.awssdk.profiles.ProfileFile;

/**
 * Reads AWS credentials from a file on every call, because the SDK's own reloading misses a file
 * that is moved into place with an older modification time. Thread-safe.
 */
final class CredentialsFile implements AwsCredentialsProvider, AutoCloseable {
  private final Path file;
  private final ProfileCredentialsProvider provider;
  private byte[] content = {};
  private @Nullable ProfileFile parsed;

  private CredentialsFile(Path file) {
    this.file = file;
    provider =
        ProfileCredentialsProvider.builder()
            .profileFile(this::profiles)
            .profileName("default")
            .build();
  }

  static CredentialsFile open(Path file) throws IOException {
    CredentialsFile credentials = new CredentialsFile(file);
    try {
      credentials.resolveCredentials();
      return credentials;
    } catch (SdkException e) {
      credentials.close();
      throw new IOException(e.getMessage(), e);
    }
  }

  @Override
  public AwsCredentials resolveCredentials() {
    if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
      throw SdkClientException.create("cannot read the credentials_file " + file);
    }
    try {
      return provider.resolveCredentials();
    } catch (SdkServiceException e) {
      throw e; // STS refused a role that the profile assumes.
    } catch (RuntimeException e) {
      // The SDK's message may quote the file.
      throw SdkClientException.create(
          "the credentials_file "
              + file
              + " needs a [default] profile with aws_access_key_id and aws_secret_access_key",
          e);
    }
  }

  /** Parses only new content, so that the SDK's warnings about it are not logged at every seal. */
  private synchronized ProfileFile profiles() {
    byte[] now;
    try {
      now = Files.readAllBytes(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (parsed == null || !Arrays.equals(now, content)) {
      parsed =
          ProfileFile.builder()
              .content(new ByteArrayInputStream(now))
              .type(ProfileFile.Type.CREDENTIALS)
              .build();
      content = now;
    }
    return parsed;
  }

  @Override
  public void close() {
    provider.close();
  }
}
