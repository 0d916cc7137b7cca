package org.splicesig.kms;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Provider;
import java.security.Signature;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.MGF1ParameterSpec;
import java.security.spec.PSSParameterSpec;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.bouncycastle.jce.provider.BouncyCastleProvider;

/** KMS's GetPublicKey and Sign on loopback, with faults on demand, and STS's web identity. */
final class FakeKms implements AutoCloseable {
  enum Fault {
    THROTTLE(400, "ThrottlingException"),
    INTERNAL(500, "KMSInternalException"),
    DISABLED(400, "DisabledException"),
    WRONG_SIGNATURE(200, "");

    final int status;
    final String type;

    Fault(int status, String type) {
      this.status = status;
      this.type = type;
    }
  }

  private record Key(String arn, String spec, KeyPair pair) {}

  private static final String ALIAS = "alias/seals";
  private static final Provider BC = new BouncyCastleProvider();
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Each call of Sign takes one. */
  final Queue<Fault> faults = new ConcurrentLinkedQueue<>();

  volatile String usage = "SIGN_VERIFY";
  volatile String lastAuthorization = "";
  volatile boolean sawProxyPassword;
  volatile String lastStsRequest = "";
  private final Map<String, Key> keys = new ConcurrentHashMap<>();
  private final Path credentials;
  private final HttpServer server;

  FakeKms(Path directory) throws IOException {
    System.setProperty("aws.disableEc2Metadata", "true");
    credentials =
        Files.writeString(
            directory.resolve("credentials"),
            "[default]\naws_access_key_id = FAKEID\naws_secret_access_key = fake\n");
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::handle);
    server.start();
  }

  /** Returns settings with which the SDK has nothing to look up elsewhere. */
  Map<String, String> settings() {
    Map<String, String> settings = new HashMap<>();
    settings.put("key_id", ALIAS);
    settings.put("region", "eu-west-1");
    settings.put("endpoint", "http://127.0.0.1:" + port());
    settings.put("credentials_file", credentials.toString());
    return settings;
  }

  int port() {
    return server.getAddress().getPort();
  }

  /** Makes a key and points the alias at it. */
  void createKey(String spec) throws GeneralSecurityException {
    KeyPair pair =
        switch (spec) {
          case "ECC_NIST_P256", "ECC_NIST_P384", "ECC_NIST_P521" ->
              onCurve("P-" + spec.substring(10));
          case "ECC_SECG_P256K1" -> onCurve("secp256k1");
          case "ECC_NIST_EDWARDS25519" -> generator("Ed25519").generateKeyPair();
          case "RSA_2048" -> generator("RSA").generateKeyPair();
          default -> generator(spec.replace('_', '-')).generateKeyPair();
        };
    Key key = new Key("arn:aws:kms:eu-west-1:111122223333:key/" + keys.size(), spec, pair);
    keys.put(key.arn, key);
    keys.put(ALIAS, key);
  }

  private static KeyPairGenerator generator(String algorithm) throws GeneralSecurityException {
    return KeyPairGenerator.getInstance(algorithm, BC);
  }

  private static KeyPair onCurve(String curve) throws GeneralSecurityException {
    KeyPairGenerator generator = generator("EC");
    generator.initialize(new ECGenParameterSpec(curve));
    return generator.generateKeyPair();
  }

  private void handle(HttpExchange call) throws IOException {
    if (call.getRequestHeaders().containsKey("Proxy-Authorization")) {
      sawProxyPassword = true;
    }
    if (!call.getRequestHeaders().containsKey("X-Amz-Target")) {
      assumeRole(call);
      return;
    }
    lastAuthorization = call.getRequestHeaders().getFirst("Authorization");
    JsonNode request = JSON.readTree(call.getRequestBody());
    Key key = keys.get(request.get("KeyId").asText());
    if (key == null) {
      fail(call, 400, "NotFoundException");
    } else if (call.getRequestHeaders().getFirst("X-Amz-Target").endsWith(".GetPublicKey")) {
      byte[] der = key.pair.getPublic().getEncoded();
      reply(
          call,
          200,
          Map.of("KeyId", key.arn, "KeySpec", key.spec, "KeyUsage", usage, "PublicKey", der));
    } else {
      sign(call, key, request);
    }
  }

  private void assumeRole(HttpExchange call) throws IOException {
    try (call) {
      lastStsRequest = new String(call.getRequestBody().readAllBytes(), UTF_8);
      byte[] xml =
          """
          <AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
          <AccessKeyId>ROLEID</AccessKeyId><SecretAccessKey>fake</SecretAccessKey>
          <SessionToken>fake</SessionToken><Expiration>2100-01-01T00:00:00Z</Expiration>
          </Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>
          """
              .getBytes(UTF_8);
      call.sendResponseHeaders(200, xml.length);
      call.getResponseBody().write(xml);
    }
  }

  private void sign(HttpExchange call, Key key, JsonNode request) throws IOException {
    Fault fault = faults.poll();
    byte[] message = request.get("Message").binaryValue();
    if (fault == Fault.WRONG_SIGNATURE) {
      message[0] ^= 1;
    } else if (fault != null) {
      fail(call, fault.status, fault.type);
      return;
    }
    try {
      Signature signer =
          signer(
              request.get("SigningAlgorithm").asText(),
              request.get("MessageType").asText().equals("RAW") ? "RAW" : message.length);
      signer.initSign(key.pair.getPrivate());
      signer.update(message);
      reply(call, 200, Map.of("KeyId", key.arn, "Signature", signer.sign()));
    } catch (GeneralSecurityException e) {
      fail(call, 400, "ValidationException");
    }
  }

  private static Signature signer(String algorithm, Object rawOrDigestLength)
      throws GeneralSecurityException {
    return switch (algorithm + " " + rawOrDigestLength) {
      case "ECDSA_SHA_256 32", "ECDSA_SHA_384 48" -> Signature.getInstance("NONEwithECDSA", BC);
      case "ED25519_SHA_512 RAW" -> Signature.getInstance("Ed25519", BC);
      case "ML_DSA_SHAKE_256 RAW" -> Signature.getInstance("ML-DSA", BC);
      case "RSASSA_PSS_SHA_256 32" -> {
        Signature pss = Signature.getInstance("NONEwithRSASSA-PSS", BC);
        pss.setParameter(new PSSParameterSpec("SHA-256", "MGF1", MGF1ParameterSpec.SHA256, 32, 1));
        yield pss;
      }
      default -> throw new GeneralSecurityException(algorithm);
    };
  }

  private static void fail(HttpExchange call, int status, String type) throws IOException {
    reply(call, status, Map.of("__type", type, "message", "a fake " + type));
  }

  private static void reply(HttpExchange call, int status, Map<String, ?> body) throws IOException {
    try (call) {
      byte[] json = JSON.writeValueAsBytes(body);
      call.getResponseHeaders().set("Content-Type", "application/x-amz-json-1.1");
      call.sendResponseHeaders(status, json.length);
      call.getResponseBody().write(json);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
