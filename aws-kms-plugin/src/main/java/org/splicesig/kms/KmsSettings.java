package org.splicesig.kms;

import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One key's settings, checked before anything is contacted. */
record KmsSettings(
    String keyId, String region, @Nullable URI endpoint, @Nullable Path credentialsFile) {
  private static final List<String> NAMES =
      List.of("key_id", "region", "endpoint", "credentials_file");

  static KmsSettings parse(Map<String, String> settings) {
    settings.forEach(
        (name, value) -> {
          if (!NAMES.contains(name)) {
            throw new IllegalArgumentException(
                "aws-kms has no setting '" + name + "'; it has " + String.join(", ", NAMES));
          }
          if (value.isBlank()) {
            throw new IllegalArgumentException("the aws-kms setting '" + name + "' is empty");
          }
        });
    String region = required(settings, "region");
    if (!region.matches("[a-z0-9-]+")) {
      throw new IllegalArgumentException("the aws-kms setting 'region' must be like eu-west-1");
    }
    String endpoint = settings.get("endpoint");
    String file = settings.get("credentials_file");
    return new KmsSettings(
        required(settings, "key_id"),
        region,
        endpoint == null ? null : url(endpoint),
        file == null ? null : Path.of(file));
  }

  private static String required(Map<String, String> settings, String name) {
    String value = settings.get(name);
    if (value == null) {
      throw new IllegalArgumentException("aws-kms needs the setting '" + name + "'");
    }
    return value;
  }

  private static URI url(String text) {
    String rule = "the aws-kms setting 'endpoint' must be an http or https URL";
    try {
      URI url = new URI(text);
      if (url.getHost() == null || !String.valueOf(url.getScheme()).matches("https?")) {
        throw new IllegalArgumentException(rule);
      }
      return url;
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(rule, e);
    }
  }

  /** Returns whether the key is named by an alias, or by an alias's ARN. */
  boolean isAlias() {
    return keyId.startsWith("alias/") || keyId.contains(":alias/");
  }
}
