package org.splicesig.cli;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.ByteString;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.Message;
import org.splicesig.Signer;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.proto.v1.SignItem;
import org.splicesig.proto.v1.SignRequest;
import org.splicesig.proto.v1.SignResponse;
import org.splicesig.proto.v1.SignStreamRequest;
import org.splicesig.proto.v1.Verdict;
import org.splicesig.proto.v1.VerifyStreamRequest;
import org.splicesig.proto.v1.VerifyStreamResponse;
import org.splicesig.verify.Verifier;

/** A server process against clients that misbehave, signals, and other languages' clients. */
class ServerProcessTest {
  @TempDir Path directory;
  private final List<ManagedChannel> channels = new ArrayList<>();
  private Replica server;

  @AfterEach
  void stop() {
    channels.forEach(ManagedChannel::shutdownNow);
    if (server != null) {
      server.close();
    }
  }

  private ManagedChannel connect() {
    channels.add(
        Grpc.newChannelBuilder(server.address(), InsecureChannelCredentials.create())
            .maxInboundMessageSize(64 << 20)
            .build());
    return channels.get(channels.size() - 1);
  }

  private static <Q, R> ClientCall<Q, R> open(
      Channel channel,
      MethodDescriptor<Q, R> method,
      String token,
      ClientCall.Listener<R> listener) {
    Metadata headers = new Metadata();
    headers.put(Wire.AUTHORIZATION, "Bearer " + token);
    ClientCall<Q, R> call = channel.newCall(method, CallOptions.DEFAULT);
    call.start(listener, headers);
    return call;
  }

  /** Sends on a stream whenever the server will take more, up to a bound. */
  private static <Q, R> void pump(
      Channel channel,
      MethodDescriptor<Q, R> method,
      String token,
      boolean reads,
      Supplier<Q> frames) {
    CompletableFuture<ClientCall<Q, R>> call = new CompletableFuture<>();
    call.complete(
        open(
            channel,
            method,
            token,
            new ClientCall.Listener<R>() {
              private int left = 2000;

              @Override
              public void onReady() {
                ClientCall<Q, R> open = call.join();
                open.request(reads ? Integer.MAX_VALUE : 0);
                while (open.isReady() && left-- > 0) {
                  open.sendMessage(frames.get());
                }
              }
            }));
  }

  /** Keeps one call outstanding, up to a bound, whatever the answers. */
  private static void flood(
      Channel channel, String token, SignRequest request, AtomicInteger left) {
    ClientCall<SignRequest, SignResponse> call =
        open(
            channel,
            Methods.SIGN,
            token,
            new ClientCall.Listener<>() {
              @Override
              public void onClose(Status status, Metadata trailers) {
                if (left.decrementAndGet() > 0) {
                  flood(channel, token, request, left);
                }
              }
            });
    call.request(1);
    call.sendMessage(request);
    call.halfClose();
  }

  private static List<SignItem> items(int count, int bytes) {
    return Collections.nCopies(
        count, SignItem.newBuilder().setMessage(ByteString.copyFrom(new byte[bytes])).build());
  }

  /** Returns well-formed forgeries that each need a head of their own in the server's graph. */
  private static Supplier<VerifyStreamRequest> forgeries(byte[] signature) {
    AtomicInteger serial = new AtomicInteger();
    return () -> {
      VerifyStreamRequest.Builder frame = VerifyStreamRequest.newBuilder();
      for (int i = 0; i < 500; i++) {
        int number = serial.incrementAndGet();
        byte[] forged = java.nio.ByteBuffer.wrap(signature.clone()).putInt(160, number).array();
        frame
            .addItemsBuilder()
            .setId("" + number)
            .setSigner("default")
            .setMessage(ByteString.EMPTY)
            .setSignature(ByteString.copyFrom(forged))
            .addTags("t" + number);
      }
      return frame.build();
    };
  }

  @ParameterizedTest(name = "authenticated: {0}")
  @ValueSource(booleans = {true, false})
  void clientsThatStallFloodOrNeverForceDoNotStopAnother(boolean authenticated) throws Exception {
    server =
        new Replica(
                directory,
                authenticated ? Replica.clients("good", "staller", "flooder", "deferrer") : "")
            .ready();
    String local = authenticated ? null : Files.readString(server.tokenFile()).strip();
    UnaryOperator<String> token = client -> authenticated ? Replica.token(client) : local;
    SplicesigClient good =
        SplicesigClient.at(server.address())
            .token(token.apply("good"))
            .timeout(Duration.ofMinutes(2));
    AtomicInteger floodsLeft = new AtomicInteger(3000);
    try (Signer signer = good.signer();
        Verifier verifier = good.verifier()) {
      Supplier<VerifyStreamRequest> forgeries = forgeries(signer.sign(Message.of("")).join());
      SignStreamRequest frame = SignStreamRequest.newBuilder().addAllItems(items(2000, 10)).build();
      Channel staller = connect();
      Channel flooder = connect();
      Channel deferrer = connect();
      for (int i = 0; i < 20; i++) {
        pump(staller, Methods.SIGN_STREAM, token.apply("staller"), false, () -> frame);
        flood(
            flooder,
            token.apply("flooder"),
            SignRequest.newBuilder().addAllItems(items(10_000, 10)).build(),
            floodsLeft);
        flood(
            flooder,
            token.apply("flooder"),
            SignRequest.newBuilder().addAllItems(items(4, 1_000_000)).build(),
            floodsLeft);
      }
      pump(deferrer, Methods.VERIFY_STREAM, token.apply("deferrer"), true, forgeries);
      pump(deferrer, Methods.VERIFY_STREAM, token.apply("deferrer"), false, forgeries);
      Replica.await(
          () ->
              server.metric("splicesig_calls_seconds_count{code=\"RESOURCE_EXHAUSTED\"") > 20
                  && server.metric("splicesig_verify_rejected_total") > 0);

      Load.run(
          signer,
          verifier,
          10_000,
          () -> assertTrue(server.metric("splicesig_memory_items_bytes") > 16 << 20));
    } finally {
      floodsLeft.set(0);
    }
    channels.forEach(ManagedChannel::shutdownNow);
    Replica.await(() -> server.metric("splicesig_memory_") == 0);
    assertFalse(server.log().contains("OutOf"), server::log);
  }

  @Test
  void sigtermAnswersOpenStreamsAndAClientCarriesOnAfterTheRestart() throws Exception {
    server = new Replica(directory, "").ready();
    SplicesigClient client = SplicesigClient.at(server.address()).timeout(Duration.ofMinutes(2));
    try (Signer signer = client.signer();
        Verifier verifier = client.verifier()) {
      AtomicInteger verdicts = new AtomicInteger();
      CompletableFuture<Status> ended = new CompletableFuture<>();
      ClientCall<VerifyStreamRequest, VerifyStreamResponse> deferring =
          open(
              connect(),
              Methods.VERIFY_STREAM,
              "verifying-needs-no-token",
              new ClientCall.Listener<>() {
                @Override
                public void onMessage(VerifyStreamResponse response) {
                  response.getResultsList().stream()
                      .filter(r -> r.getVerdict() == Verdict.VERDICT_REJECTED)
                      .forEach(r -> verdicts.incrementAndGet());
                }

                @Override
                public void onClose(Status status, Metadata trailers) {
                  ended.complete(status);
                }
              });
      deferring.request(Integer.MAX_VALUE);
      deferring.sendMessage(forgeries(signer.sign(Message.of("")).join()).get());
      Replica.await(() -> server.metric("splicesig_verify_depth") == 500);

      Load.run(
          signer,
          verifier,
          30_000,
          () -> {
            server.process.destroy();
            assertEquals(0, server.process.onExit().join().exitValue(), server::log);
            assertDoesNotThrow(server::start);
          });
      assertEquals("the server is stopping", ended.join().getDescription());
      assertEquals(500, verdicts.get());
    }
  }

  @Test
  void grpcurlSignsAndVerifiesThroughReflection() throws Exception {
    Processes.require("grpcurl");
    server = new Replica(directory, "").ready();
    String printed = server.line("Try:\n");
    assertFalse(server.log().contains(Files.readString(server.tokenFile()).strip()));
    JsonNode signed = json(printed);
    String signature = signed.at("/results/0/signature").asText();
    assertEquals("{\"results\":[{\"signature\":\"" + signature + "\"}]}", signed.toString());
    String request =
        "{\"items\":[{\"signer\":\"default\",\"message\":\"%s\",\"signature\":\"%s\"}]}";
    assertEquals(
        "{\"results\":[{\"verdict\":\"VERDICT_VALID\",\"seal_checked\":true}]}",
        grpcurl("VerificationService/Verify", request.formatted("aGk=", signature)).toString());
    assertEquals(
        "VERDICT_REJECTED",
        grpcurl("VerificationService/Verify", request.formatted("aG8=", signature))
            .at("/results/0/verdict")
            .asText());
  }

  private JsonNode grpcurl(String method, String request) throws IOException {
    return json(
        "grpcurl -plaintext -d '%s' %s splicesig.v1.%s"
            .formatted(request, server.address(), method));
  }

  private JsonNode json(String command) throws IOException {
    Result result = Processes.run(directory, command);
    assertEquals(0, result.status(), result::toString);
    return new ObjectMapper().readTree(result.out());
  }

  @Test
  void thePythonExampleSignsAndVerifiesAndUsesNoProxy() throws Exception {
    Result result = python(UnaryOperator.identity());
    assertEquals(
        """
        first: valid
        second: valid
        third: valid
        forged: rejected: REJECTION_REASON_MISMATCH
        a list of 256, with a bundle of 254 bytes: valid
        the list with one message changed: rejected: REJECTION_REASON_MISMATCH
        """,
        result.out(),
        result::toString);
  }

  @Test
  void thePythonExampleSendsItsTokenOnlyToALoopbackIpAddress() throws Exception {
    Result result = python(address -> address.replace("127.0.0.1", "localhost"));
    assertTrue(result.toString().contains("refusing to send a token"), result::toString);
  }

  /** Runs the example under a proxy that never answers. */
  private Result python(UnaryOperator<String> address) throws Exception {
    assumeTrue(
        Processes.run(directory, "python3 -c 'import grpc_tools'").status() == 0,
        "python3 has no grpcio-tools");
    server = new Replica(directory, "").ready();
    try (ServerSocket proxy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return Processes.run(
          directory,
          """
          root=${SPLICESIG%%/bin/splicesig}
          python3 -m grpc_tools.protoc -I "$root/proto/src/main/proto" --python_out=. --grpc_python_out=. \\
            "$root"/proto/src/main/proto/splicesig/v1/*.proto &&
          unset no_proxy no_grpc_proxy &&
          SPLICESIG_TOKEN=$(cat '%s') grpc_proxy=http://127.0.0.1:%d PYTHONPATH=. \\
            python3 "$root/examples/python-client/client.py" %s
          """
              .formatted(
                  server.tokenFile(), proxy.getLocalPort(), address.apply(server.address())));
    }
  }
}
