package org.splicesig.grpc.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.splicesig.proto.v1.RejectionReason.REJECTION_REASON_KEY_NOT_VALID_THEN;
import static org.splicesig.proto.v1.RejectionReason.REJECTION_REASON_KEY_REVOKED;
import static org.splicesig.proto.v1.RejectionReason.REJECTION_REASON_UNKNOWN_KEY;
import static org.splicesig.proto.v1.Verdict.VERDICT_VALID;

import com.google.protobuf.ByteString;
import io.grpc.Channel;
import io.grpc.Status;
import io.grpc.TlsChannelCredentials;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.splicesig.keys.SigningKey;
import org.splicesig.proto.v1.ErrorCode;
import org.splicesig.proto.v1.VerifyResult;
import org.splicesig.service.SplicesigServer;

class ReloadTest extends Installation {
  @Test
  void rotationUnderLoadLosesNothing() throws Exception {
    publish(newKey("a.key"), "signers/default/first.pub");
    start(KEY + "signers: signers");
    Set<String> used = ConcurrentHashMap.newKeySet();
    AtomicBoolean done = new AtomicBoolean();
    ExecutorService pool = Executors.newCachedThreadPool();
    List<Future<?>> callers = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      callers.add(
          pool.submit(
              () -> {
                while (!done.get()) {
                  VerifyResult result = verify("default", sign(channel));
                  assertEquals(VERDICT_VALID, result.getVerdict());
                  used.add(result.getKeyId());
                }
              }));
    }
    try {
      for (int round = 0; round < 20; round++) {
        SigningKey next = newKey("a.key");
        String id = id(next);
        publish(next, "signers/default/" + id + ".pub");
        // Every other round also retunes, which replaces the queue.
        configure(
            "signers: signers\nkeys: {default: {file: a.key, max_batch: " + (round / 2 + 2) + "}}");
        settle();
        assertEquals(round + 1, timesLogged("reloaded"));
        while (!used.contains(id) && callers.stream().noneMatch(Future::isDone)) {
          sign(channel);
        }
      }
    } finally {
      done.set(true);
      pool.shutdown();
    }
    for (Future<?> caller : callers) {
      caller.get();
    }
    assertEquals(0, timesLogged("no longer trusted"));
  }

  @Test
  void aMountedSecretIsSwappedByItsLink() throws IOException {
    String yaml = "signers: signers\nkeys: {default: {file: a.key%s}}";
    SigningKey first = newKey("..1/a.key");
    write("..1/s.yaml", yaml.formatted(""));
    write("signers/..data/clutter", "not a key");
    Files.createSymbolicLink(dir.resolve("..data"), Path.of("..1"));
    for (String name : List.of("s.yaml", "a.key", "old.pub")) {
      Files.createSymbolicLink(dir.resolve(name), Path.of("..data", name));
    }
    start(onFreePort(dir.resolve("s.yaml"), false));
    ByteString old = sign(channel);

    SigningKey second = newKey("..2/a.key");
    publish(first, "..2/old.pub");
    write("..2/s.yaml", yaml.formatted(", retired: [old.pub]"));
    Files.createSymbolicLink(dir.resolve("..next"), Path.of("..2"));
    Files.move(dir.resolve("..next"), dir.resolve("..data"), ATOMIC_MOVE);
    settle();
    assertEquals(id(second), activeKey());
    assertEquals(List.of("reloaded the settings"), logged);

    reloader.close();
    start(onFreePort(dir.resolve("s.yaml"), false));
    assertEquals(VERDICT_VALID, verify("default", old).getVerdict());
  }

  @Test
  void signersAreAddedLimitedRevokedAndRemoved() throws IOException {
    SigningKey key = newKey("a.key");
    Files.createDirectory(dir.resolve("signers"));
    start(KEY + "signers: signers");
    ByteString signature = sign(channel);
    assertEquals(REJECTION_REASON_UNKNOWN_KEY, verify("alice", signature).getReason());

    publish(key, "signers/alice/a.pub");
    settle();
    assertEquals(VERDICT_VALID, verify("alice", signature).getVerdict());
    Path terms = write("signers/alice/a.pub.yaml", "not_after: 2020-01-01");
    settle();
    assertEquals(REJECTION_REASON_KEY_NOT_VALID_THEN, verify("alice", signature).getReason());
    Files.writeString(terms, "revoked: true");
    settle();
    assertEquals(REJECTION_REASON_KEY_REVOKED, verify("alice", signature).getReason());
    Files.delete(terms);
    Files.delete(dir.resolve("signers/alice/a.pub"));
    settle();
    assertEquals(REJECTION_REASON_UNKNOWN_KEY, verify("alice", signature).getReason());
  }

  @Test
  void aKeyThatOthersCanReadDrawsAWarning() throws IOException {
    assumeTrue(dir.getFileSystem().supportedFileAttributeViews().contains("posix"), "not POSIX");
    newKey("a.key");
    assertEquals(List.of(), configure(KEY).check());
    Files.setPosixFilePermissions(
        dir.resolve("a.key"), PosixFilePermissions.fromString("rw-r--r--"));
    start(KEY);
    assertEquals(1, timesLogged("a.key can be read by other users"));

    Files.setPosixFilePermissions(
        write("token", "a".repeat(32)), PosixFilePermissions.fromString("rw-r--r--"));
    configure(KEY + "clients: {c: {tokens: [{file: token}]}}");
    settle();
    assertEquals(1, timesLogged("token can be read by other users"));
  }

  @Test
  void filesThatAreStillBeingWrittenAreLeftAlone() throws IOException {
    SigningKey key = newKey("a.key");
    start(KEY);
    for (String partial : List.of("keys: {", "keys: {other: {file: a.key}}")) {
      configure(partial);
      reloader.poll();
    }
    assertEquals(id(key), activeKey());
    assertEquals(List.of(), logged);
  }

  @Test
  void aFaultIsLoggedOnceAndCountedUntilItIsMended() throws IOException {
    newKey("a.key");
    String admin = "admin: {http: '127.0.0.1:0'}\n";
    start(KEY + admin);
    configure(KEY.replace("a.key", "b.key") + admin);
    settle();
    configure(KEY.replace("a.key", "b.key") + admin + "# edited");
    settle();
    assertEquals(1, timesLogged("b.key: no such file"));
    String metrics = metrics();
    assertTrue(metrics.contains("splicesig_reloads_total{result=\"refused\"} 2.0"), metrics);
    assertTrue(metrics.contains("splicesig_config_faults 1.0"), metrics);
    assertTrue(metrics.contains("splicesig_sign_healthy{key=\"default\"} 0.0"), metrics);
    time.advance(Duration.ofMinutes(1));
    settle();
    assertEquals(1, timesLogged("still to be mended"));

    SigningKey next = newKey("b.key");
    settle();
    assertEquals(id(next), activeKey());
    assertTrue(metrics().contains("splicesig_config_faults 0.0"));
  }

  private String metrics() throws IOException {
    int port = reloader.service().addresses().adminHttp().getPort();
    try (InputStream in =
        URI.create("http://127.0.0.1:" + port + "/metrics").toURL().openStream()) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  @Test
  void aSlipThatGrantsNoRightStopsNothing() throws IOException {
    SigningKey key = newKey("a.key");
    start(KEY);
    for (String slip :
        List.of(
            "keys: {default: {file: a.key, linger: 5}}",
            KEY + "grace: 1s",
            KEY + "grace: soon",
            KEY + "grace: 1s\ngrace: 2s",
            KEY + "gracious: 1s")) {
      configure(slip);
      assertThrows(IOException.class, reloader::reload);
      assertEquals(id(key), activeKey(), slip);
    }
  }

  @Test
  void noOtherKeySignsInPlaceOfADefaultThatIsBroken() throws IOException {
    newKey("a.key");
    newKey("b.key");
    start("keys: {default: {file: a.key}, other: {file: b.key}}");
    write("a.key", "damaged");
    settle();
    assertEquals(ErrorCode.ERROR_CODE_SEAL_FAILED, trySign(channel).getError().getCode());
  }

  @Test
  void tokensRotateAndTheLastClientCanBeRemoved() throws IOException {
    newKey("a.key");
    write("token", "a".repeat(32) + "\n");
    start(KEY + "clients: {c: {tokens: [{file: token}], keys: [default], contexts: ['']}}");
    sign(bearing("a"));
    write("token", "b".repeat(32));
    settle();
    sign(bearing("b"));
    assertFails(Status.Code.UNAUTHENTICATED, bearing("a"));

    configure(KEY + "clients: {c: {tokens: [{file: token}]}}");
    settle();
    assertEquals("ERROR_CODE_PERMISSION_DENIED", trySign(bearing("b")).getError().getCode().name());
    configure(KEY + "clients:");
    settle();
    assertFails(Status.Code.UNAUTHENTICATED, bearing("b"));
    assertFails(Status.Code.UNAUTHENTICATED, channel);
  }

  @Test
  void certificatesRotateWithoutDroppingAConnection() throws Exception {
    newKey("a.key");
    Identity first = Identity.valid();
    Identity second = Identity.valid();
    write("tls.crt", first.certificatePem());
    write("tls.key", first.traditional());
    start(KEY + "tls: {certificate: tls.crt, key: tls.key}");
    Channel open = trusting(first);
    sign(open);

    write("tls.crt", second.certificatePem());
    settle();
    assertEquals(1, timesLogged("does not match"));
    sign(trusting(first));
    write("tls.key", second.pkcs8());
    settle();
    sign(trusting(second));
    sign(open);
    assertFails(Status.Code.UNAVAILABLE, trusting(first));
  }

  @Test
  void aStartedServerPollsByItself() throws Exception {
    newKey("a.key");
    try (SplicesigServer server =
        SplicesigServer.fromFile(write("s.yaml", KEY)).listen("127.0.0.1:0").start()) {
      configure("keys: {other: {file: a.key}}");
      while (timesLogged("reload") == 0) {
        Thread.sleep(20);
      }
      assertEquals(Set.of("other"), server.signStats().keySet());
    }
  }

  private Channel trusting(Identity server) throws IOException {
    InputStream pem = new ByteArrayInputStream(server.certificatePem().getBytes(UTF_8));
    return connect(TlsChannelCredentials.newBuilder().trustManager(pem).build());
  }
}
