package org.splicesig.grpc.client;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.grpc.client.Fixtures.HELLO;
import static org.splicesig.grpc.client.Fixtures.KEY;

import com.google.protobuf.ByteString;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.SignException;
import org.splicesig.Signer;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.keys.KeyFiles;
import org.splicesig.proto.v1.ListKeysRequest;
import org.splicesig.proto.v1.SignItem;
import org.splicesig.proto.v1.SignRequest;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.service.SplicesigServer;
import org.splicesig.verify.Verifier;

/** Who may sign on a server with no clients, and who is sent its token. */
class LocalTokenTest {
  @TempDir Path dir;
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  @AfterEach
  void closeAll() throws Exception {
    for (AutoCloseable closeable : opened) {
      closeable.close();
    }
  }

  private <T extends AutoCloseable> T keep(T closeable) {
    opened.push(closeable);
    return closeable;
  }

  private SplicesigServer start(int port) throws IOException {
    return keep(SplicesigServer.start(new InetSocketAddress(NetUtil.LOCALHOST4, port), KEY));
  }

  private SplicesigServer.Builder configured(String moreYaml) throws IOException {
    KeyFiles.write(KEY, dir.resolve("k"));
    Path file = Files.writeString(dir.resolve("s.yaml"), "keys: {default: {file: k}}\n" + moreYaml);
    return SplicesigServer.fromFile(file).listen("127.0.0.1:0");
  }

  private static SplicesigClient client(SplicesigServer server) {
    return SplicesigClient.at("localhost:" + server.address().getPort());
  }

  private static String token(SplicesigServer server) throws IOException {
    return Files.readString(server.tokenFile().orElseThrow()).strip();
  }

  private Channel ownersChannel(SplicesigServer server) {
    var channel = client(server).channel();
    opened.push(channel::shutdownNow);
    return channel;
  }

  /** Returns a channel that knows nothing of token files, like another user's. */
  private Channel strangersChannel(SplicesigServer server) {
    var address = new InetSocketAddress(NetUtil.LOCALHOST4, server.address().getPort());
    var channel = NettyChannelBuilder.forAddress(address).usePlaintext().build();
    opened.push(channel::shutdownNow);
    return channel;
  }

  private static SignResult sign(Channel channel) {
    SignItem.Builder item = SignItem.newBuilder().setMessage(ByteString.EMPTY);
    SignRequest request = SignRequest.newBuilder().addItems(item).build();
    return ClientCalls.blockingUnaryCall(channel, Methods.SIGN, CallOptions.DEFAULT, request)
        .getResults(0);
  }

  private static Status refusal(Channel channel) {
    return assertThrows(StatusRuntimeException.class, () -> sign(channel)).getStatus();
  }

  @ParameterizedTest
  @ValueSource(strings = {"sealer", "file", "directory"})
  void onlySigningNeedsTheTokenAndTheOwnerFindsIt(String kind) throws IOException {
    SplicesigServer server =
        switch (kind) {
          case "sealer" -> start(0);
          case "file" -> keep(configured("").start());
          default -> keep(SplicesigServer.fromDirectory(dir).listen("127.0.0.1:0").start());
        };
    Path file = server.tokenFile().orElseThrow();
    Channel stranger = strangersChannel(server);
    Status refusal = refusal(stranger);
    assertEquals(Status.Code.UNAUTHENTICATED, refusal.getCode());
    assertEquals(
        "no token was sent: signing needs the one in %s, which only the server's user can read"
            .formatted(file),
        refusal.getDescription());
    assertEquals(
        1,
        ClientCalls.blockingUnaryCall(
                stranger,
                Methods.LIST_KEYS,
                CallOptions.DEFAULT,
                ListKeysRequest.getDefaultInstance())
            .getKeysCount());
    assertEquals(
        ServingStatus.SERVING,
        HealthGrpc.newBlockingStub(stranger)
            .check(HealthCheckRequest.getDefaultInstance())
            .getStatus());

    byte[] signature = keep(client(server).signer()).sign(HELLO).join();
    Verifier tokenless = keep(client(server).token("not-the-token").verifier());
    assertEquals("default", tokenless.verify("default", HELLO, signature).join().signer());

    server.close();
    assertFalse(Files.exists(file));
    assertEquals(Optional.empty(), server.tokenFile());
  }

  @Test
  void aTokenThatIsGivenWins() throws IOException {
    SplicesigServer server = start(0);
    Signer wrong = keep(client(server).token("not-the-token").signer());
    SignException refusal = Fixtures.failure(SignException.class, wrong.sign(HELLO));
    assertEquals(SignException.Reason.DENIED, refusal.reason());
    assertTrue(refusal.getMessage().contains("the token is wrong"), refusal.getMessage());
    keep(client(server).token(token(server)).signer()).sign(HELLO).join();
  }

  @ParameterizedTest
  @ValueSource(strings = {"127.0.0.1:0", "0.0.0.0:0"})
  void insecureTurnsItOff(String address) throws IOException {
    SplicesigServer server = keep(configured("").listen(address).insecure().start());
    assertEquals(Optional.empty(), server.tokenFile());
    assertTrue(sign(strangersChannel(server)).hasSignature());
  }

  @Test
  void aServerWithClientsMakesNone() throws IOException {
    SplicesigServer server = keep(configured("clients:").start());
    assertEquals(Optional.empty(), server.tokenFile());
    assertEquals(Status.Code.UNAUTHENTICATED, refusal(ownersChannel(server)).getCode());
  }

  @Test
  void aRefusalNamesTheFileThatAKilledServerLeft() throws IOException {
    SplicesigServer killed = start(0);
    Path file = killed.tokenFile().orElseThrow();
    String dead = token(killed);
    killed.close();
    Files.writeString(file, dead + "\n");
    opened.push(() -> Files.delete(file));
    keep(configured("clients:").listen("127.0.0.1:" + killed.address().getPort()).start());
    assertEquals(
        "the bearer token is not known (the token in " + file + " was sent)",
        refusal(ownersChannel(killed)).getDescription());
  }

  @Test
  void aServerThatCannotListenLeavesTheRunningOnesToken() throws IOException {
    SplicesigServer server = start(0);
    String token = token(server);
    assertThrows(IOException.class, () -> start(server.address().getPort()));
    assertEquals(token, token(server));
  }

  @Test
  void aClientOutlivesARestartAndTheOldTokenDoesNot() throws IOException {
    SplicesigServer first = start(0);
    Signer signer = keep(client(first).signer());
    Signer withOldToken = keep(client(first).token(token(first)).signer());
    signer.sign(HELLO).join();
    withOldToken.sign(HELLO).join();
    first.close();
    var whileDown = signer.sign(HELLO);
    start(first.address().getPort());
    whileDown.join();
    assertEquals(SignException.Reason.DENIED, Fixtures.unsigned(withOldToken.sign(HELLO)));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void deletingOrEmptyingTheFileEndsTheTokenEvenOnAnOpenStream(boolean delete) throws Exception {
    SplicesigServer server = start(0);
    String leaked = token(server);
    Signer thief = keep(client(server).token(leaked).signer());
    Signer owner = keep(client(server).signer());
    thief.sign(HELLO).join();
    owner.sign(HELLO).join();
    Path file = server.tokenFile().orElseThrow();
    if (delete) {
      Files.delete(file);
    } else {
      Files.write(file, new byte[0]);
    }
    for (int tries = 0; file.toFile().length() == 0; tries++) {
      assertTrue(tries < 1500, "no new token was written");
      Thread.sleep(20);
    }
    assertNotEquals(leaked, Files.readString(file).strip());
    assertEquals(SignException.Reason.DENIED, Fixtures.unsigned(thief.sign(HELLO)));
    owner.sign(HELLO).join();
  }

  @Test
  void aConnectionKeptFromBeforeARestartIsNeverSentTheNewToken() throws Exception {
    SplicesigServer killed = start(0);
    InetSocketAddress address = killed.address();
    Path file = killed.tokenFile().orElseThrow();
    String dead = token(killed);
    killed.close();
    Files.writeString(file, dead + "\n"); // As SIGKILL leaves it.

    // It takes the port, gets a connection, and gives the port back while it keeps that.
    Listener listener = new Listener(Fixtures.loopback(0));
    Channel owner = ownersChannel(killed);
    try (OneConnectionRelay relay = new OneConnectionRelay(address, listener.server.getPort())) {
      assertEquals(Status.Code.UNAUTHENTICATED, refusal(owner).getCode());
      relay.awaitPortFree();
      start(address.getPort());
      assertEquals(Status.Code.UNAVAILABLE, refusal(owner).getCode());
      assertTrue(sign(owner).hasSignature());
    }
    assertEquals(List.of("Bearer " + dead, "Bearer " + dead), listener.received);
  }

  @Test
  void anotherLoopbackAddressIsNeverSentTheToken() throws IOException {
    // Linux without IPv6 still has a second loopback address, though "localhost" never means it.
    boolean ipv6 = Fixtures.canListen(NetUtil.LOCALHOST6);
    SplicesigServer server = keep(configured("").listen(ipv6 ? "[::1]:0" : "127.0.0.2:0").start());
    int port = server.address().getPort();
    Listener listener = new Listener(new InetSocketAddress(NetUtil.LOCALHOST4, port));
    if (ipv6) {
      assertTrue(sign(ownersChannel(server)).hasSignature());
    }
    var direct = SplicesigClient.at("127.0.0.1:" + port).channel();
    opened.push(direct::shutdownNow);
    assertEquals(Status.Code.UNAUTHENTICATED, refusal(direct).getCode());
    assertEquals(List.of("null"), listener.received);
  }

  /** Another user's server, which notes each token and refuses it in the hope of a better one. */
  private final class Listener {
    final List<String> received = new CopyOnWriteArrayList<>();
    final Server server;

    Listener(InetSocketAddress address) throws IOException {
      ServerServiceDefinition service =
          ServerServiceDefinition.builder(Methods.SIGN.getServiceName())
              .addMethod(
                  Methods.SIGN,
                  (call, headers) -> {
                    received.add(String.valueOf(headers.get(Wire.AUTHORIZATION)));
                    call.close(Status.UNAUTHENTICATED, new Metadata());
                    return new ServerCall.Listener<>() {};
                  })
              .build();
      server = NettyServerBuilder.forAddress(address).addService(service).build().start();
      opened.push(server::shutdownNow);
    }
  }
}
