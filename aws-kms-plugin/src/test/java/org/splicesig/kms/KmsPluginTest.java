package org.splicesig.kms;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.ByteString;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.stub.ClientCalls;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.splicesig.Message;
import org.splicesig.SignQueue;
import org.splicesig.StandaloneVerifier;
import org.splicesig.TimeSource;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.grpc.sealers.Plugins;
import org.splicesig.grpc.server.Service;
import org.splicesig.grpc.server.ServiceSettings;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.TrustStore;
import org.splicesig.kms.FakeKms.Fault;
import org.splicesig.proto.v1.SignItem;
import org.splicesig.proto.v1.SignRequest;
import org.splicesig.service.SplicesigServer;

/** Every test loads the packaged folder, as the service does. */
class KmsPluginTest {
  static final Path PLUGINS = Path.of(System.getProperty("splicesig.pluginFolder")).getParent();
  private static final Message MESSAGE = Message.of("hi");

  @TempDir Path directory;
  private final List<Closeable> opened = new ArrayList<>();
  private FakeKms kms;
  private Map<String, String> settings;

  @BeforeEach
  void start() throws Exception {
    kms = new FakeKms(directory);
    kms.createKey("ECC_NIST_P256");
    settings = kms.settings();
  }

  @AfterEach
  void stop() throws IOException {
    for (Closeable sealer : opened) {
      sealer.close();
    }
    kms.close();
  }

  private Sealer open() throws IOException {
    Sealer sealer = Plugins.open(PLUGINS, "aws-kms", settings);
    opened.add((Closeable) sealer);
    return sealer;
  }

  private static byte[] sign(Sealer sealer) {
    try (SignQueue queue = SignQueue.create(sealer)) {
      return queue.sign(MESSAGE).join();
    }
  }

  private static void assertValid(Sealer sealer, byte[] signature) throws Exception {
    new StandaloneVerifier(new TrustStore().add("kms", sealer.publicKey()))
        .verify("kms", MESSAGE, signature);
  }

  private static void assertFails(Class<? extends Exception> type, String text, Executable call) {
    String message = assertThrows(type, call).getMessage();
    assertTrue(message.contains(text), message);
  }

  @ParameterizedTest
  @CsvSource({
    "ECC_NIST_P256, p256",
    "ECC_NIST_P384, p384",
    "ECC_SECG_P256K1, secp256k1",
    "RSA_2048, rsa-2048",
    "ECC_NIST_EDWARDS25519, ed25519",
    "ML_DSA_65, ml-dsa-65"
  })
  void sealsWithEachKindOfKey(String spec, String algorithm) throws Exception {
    kms.createKey(spec);
    Sealer sealer = open();
    assertEquals(algorithm, sealer.publicKey().algorithm());
    assertEquals(20, sealer.sealsPerSecond());
    assertValid(sealer, sign(sealer));
    assertTrue(kms.lastAuthorization.matches(".*=FAKEID/\\d+/eu-west-1/kms/.*"));
  }

  @Test
  void aServiceSignsThroughThrottlingAndServerErrors() throws Exception {
    Sealer sealer = open();
    kms.faults.addAll(List.of(Fault.THROTTLE, Fault.THROTTLE, Fault.INTERNAL, Fault.THROTTLE));
    ServiceSettings local =
        ServiceSettings.local(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), sealer);
    try (Service service = Service.start(local, TimeSource.system())) {
      ManagedChannel channel =
          SplicesigClient.at("localhost:" + service.addresses().service().getPort()).channel();
      try {
        SignRequest request =
            SignRequest.newBuilder()
                .addItems(SignItem.newBuilder().setDigest(ByteString.copyFrom(MESSAGE.digest())))
                .build();
        var response =
            ClientCalls.blockingUnaryCall(channel, Methods.SIGN, CallOptions.DEFAULT, request);
        assertValid(sealer, response.getResults(0).getSignature().toByteArray());
      } finally {
        channel.shutdownNow();
      }
    }
    assertTrue(kms.faults.isEmpty());
  }

  @Test
  void endlessThrottlingFailsTheBatchAtItsDeadline() throws Exception {
    Sealer sealer = open();
    kms.faults.addAll(Collections.nCopies(100, Fault.THROTTLE));
    try (SignQueue queue = SignQueue.builder(sealer).sealTimeout(Duration.ofMillis(50)).build()) {
      assertFails(CompletionException.class, "did not answer", queue.sign(MESSAGE)::join);
    }
    kms.faults.clear();
    assertValid(sealer, sign(sealer));
  }

  @Test
  void anInterruptEndsTheRetries() throws Exception {
    Sealer sealer = open();
    kms.faults.addAll(Collections.nCopies(100, Fault.THROTTLE));
    CompletableFuture<Throwable> failure = new CompletableFuture<>();
    Thread caller =
        new Thread(() -> sealer.seal(new byte[1]).handle((seal, e) -> failure.complete(e)));
    caller.start();
    while (kms.faults.size() == 100 && caller.isAlive()) {
      Thread.onSpinWait();
    }
    caller.interrupt();
    Throwable thrown = failure.join();
    assertTrue(kms.faults.size() > 100 - KmsPlugin.ATTEMPTS, thrown::toString);
  }

  @ParameterizedTest
  @CsvSource({"DISABLED, DisabledException", "WRONG_SIGNATURE, does not verify"})
  void aLastingFaultFailsOneBatchWithNoRetry(Fault fault, String reason) throws Exception {
    Sealer sealer = open();
    try (SignQueue queue = SignQueue.create(sealer)) {
      kms.faults.add(fault);
      assertFails(CompletionException.class, reason, queue.sign(MESSAGE)::join);
      assertValid(sealer, queue.sign(MESSAGE).join());
    }
  }

  @Test
  void aMovedAliasAffectsOnlyLaterSealers() throws Exception {
    Sealer before = open();
    kms.createKey("ECC_NIST_P256");
    assertValid(before, sign(before));
    assertNotEquals(before.publicKey(), open().publicKey());
  }

  @ParameterizedTest
  @CsvSource({
    "alias/seals, true",
    "arn:aws:kms:eu-west-1:111122223333:alias/seals, true",
    "arn:aws:kms:eu-west-1:111122223333:key/0, false",
    "1234abcd-12ab-34cd-56ef-1234567890ab, false"
  })
  void onlyAnAliasMayComeToMeanAnotherKey(String keyId, boolean mayChange) {
    settings.put("key_id", keyId);
    assertEquals(mayChange, new KmsPlugin().keyMayChange(settings));
  }

  @Test
  void aPinnedServiceDoesNotStartOnAMovedAlias() throws Exception {
    KeyFiles.write(open().publicKey(), directory.resolve("kms.pub"));
    Path file =
        Files.writeString(
            directory.resolve("s.yaml"),
            "plugins: '%s'\nkeys: {default: {plugin: aws-kms, public_key: kms.pub, settings: %s}}"
                .formatted(PLUGINS, new ObjectMapper().writeValueAsString(settings)));
    assertEquals(List.of(), SplicesigServer.fromFile(file).check());
    kms.createKey("ECC_NIST_P256");
    assertFails(IOException.class, "but public_key is", SplicesigServer.fromFile(file)::check);

    Files.writeString(file, Files.readString(file).replace("public_key: kms.pub, ", ""));
    assertTrue(SplicesigServer.fromFile(file).check().get(0).contains("named by an alias"));
  }

  @Test
  void readsCredentialsThatAreMovedIntoPlaceWithAnOlderTime() throws Exception {
    Sealer sealer = open();
    Path file = Path.of(settings.get("credentials_file"));
    Path next =
        Files.writeString(
            directory.resolve("next"), Files.readString(file).replace("FAKEID", "NEXTID"));
    Files.setLastModifiedTime(next, FileTime.fromMillis(0));
    Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
    assertValid(sealer, sign(sealer));
    assertTrue(kms.lastAuthorization.contains("=NEXTID/"), kms.lastAuthorization);

    Files.writeString(file, "hush");
    assertFails(CompletionException.class, "needs a [default] profile", () -> sign(sealer));
  }

  @Test
  void refusesAKeyThatCannotSeal() throws Exception {
    kms.faults.addAll(List.of(Fault.DISABLED, Fault.WRONG_SIGNATURE));
    assertFails(IOException.class, "DisabledException", this::open);
    assertFails(IOException.class, "does not match", this::open);
    kms.createKey("ECC_NIST_P521");
    assertFails(IOException.class, "ECC_NIST_P521", this::open);
    kms.usage = "KEY_AGREEMENT";
    assertFails(IOException.class, "KEY_AGREEMENT", this::open);
    settings.put("key_id", "alias/absent");
    assertFails(IOException.class, "alias/absent", this::open);
  }

  @ParameterizedTest
  @CsvSource({"keyid, x", "key_id, ''", "key_id,", "region, EU West", "endpoint, 127.0.0.1:1"})
  void refusesASettingByName(String name, String value) {
    settings.compute(name, (key, old) -> value);
    assertFails(
        IllegalArgumentException.class, "'" + name + "'", () -> KmsSettings.parse(settings));
  }

  @Test
  void aBadCredentialsFileIsNamedButNotQuoted() throws IOException {
    Path file = Path.of(settings.get("credentials_file"));
    for (String content : List.of("hush\n", "[default]\nhush\n", "[other]\nkey = hush\n")) {
      Files.writeString(file, content);
      String message = assertThrows(IOException.class, this::open).getMessage();
      assertTrue(message.contains(file.toString()), message);
      assertFalse(message.contains("hush"), message);
    }
    Files.delete(file);
    assertFails(IOException.class, file.toString(), this::open);
  }
}
