package org.splicesig.kms;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.splicesig.grpc.sealers.Plugins;

/**
 * Opens a key in a JVM of its own, which has only the test's environment variables. Its hosts file
 * is empty and replaces DNS, so it can reach no host by name except through the proxy.
 */
class EnvironmentTest {
  @TempDir Path directory;
  private final Map<String, String> environment = new HashMap<>();
  private FakeKms kms;
  private FakeProxy proxy;

  /** Takes the plug-in directory and an endpoint. */
  static final class Opener {
    public static void main(String[] args) throws IOException {
      var settings = Map.of("key_id", "alias/seals", "region", "eu-west-1", "endpoint", args[1]);
      ((Closeable) Plugins.open(Path.of(args[0]), "aws-kms", settings)).close();
    }
  }

  @BeforeEach
  void start() throws Exception {
    kms = new FakeKms(directory);
    kms.createKey("ECC_NIST_P256");
    Files.createFile(directory.resolve("empty"));
    environment.put("AWS_EC2_METADATA_DISABLED", "true");
    environment.put("AWS_CONFIG_FILE", "empty");
    environment.put("AWS_SHARED_CREDENTIALS_FILE", "empty");
    environment.put("AWS_ENDPOINT_URL_STS", "https://sts.test");
    run(
        "keytool",
        "-genkeypair -keystore tls.p12 -keyalg EC -dname CN=test -ext san=dns:kms.test,dns:sts.test"
            + (" -storepass " + FakeProxy.PASSWORD));
    proxy = new FakeProxy(directory.resolve("tls.p12"), kms.port());
    environment.put("HTTPS_PROXY", proxy.url());
  }

  @AfterEach
  void stop() throws IOException {
    proxy.close();
    kms.close();
  }

  private void run(String program, String options, String... arguments) throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", program).toString());
    command.addAll(List.of(options.split(" ")));
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(directory.toFile()).redirectErrorStream(true);
    builder.environment().clear();
    builder.environment().putAll(environment);
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertEquals(0, process.waitFor(), output);
  }

  private void open(String endpoint) throws Exception {
    run(
        "java",
        "-XX:TieredStopAtLevel=1 -Djdk.net.hosts.file=empty -Djavax.net.ssl.trustStore=tls.p12"
            + (" -Djavax.net.ssl.trustStorePassword=" + FakeProxy.PASSWORD),
        "-cp",
        System.getProperty("java.class.path"),
        Opener.class.getName(),
        KmsPluginTest.PLUGINS.toString(),
        endpoint);
  }

  @Test
  void callsKmsThroughTheHttpsProxyAndKeepsItsPasswordFromKms() throws Exception {
    environment.put("HTTPS_PROXY", proxy.url().replace("//", "//user:hush@"));
    environment.put("AWS_ACCESS_KEY_ID", "ENVID");
    environment.put("AWS_SECRET_ACCESS_KEY", "fake");
    open("https://kms.test");
    assertEquals(Set.of("CONNECT kms.test:443 HTTP/1.1"), proxy.requests);
    assertTrue(kms.lastAuthorization.contains("=ENVID/"), kms.lastAuthorization);
    assertFalse(kms.sawProxyPassword);
  }

  @Test
  void aWebIdentityNeedsNoOtherRegionAndOnlyLoopbackBypassesTheProxy() throws Exception {
    Files.writeString(directory.resolve("token"), "a-web-token");
    environment.put("AWS_WEB_IDENTITY_TOKEN_FILE", "token");
    environment.put("AWS_ROLE_ARN", "arn:aws:iam::111122223333:role/seals");
    environment.put("HTTP_PROXY", proxy.url());
    open("http://127.0.0.1:" + kms.port());
    assertEquals(Set.of("CONNECT sts.test:443 HTTP/1.1"), proxy.requests);
    assertTrue(kms.lastStsRequest.contains("WebIdentityToken=a-web-token"), kms.lastStsRequest);
    assertTrue(kms.lastAuthorization.contains("=ROLEID/"), kms.lastAuthorization);
  }
}
