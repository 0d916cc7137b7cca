package org.splicesig.grpc.server;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.splicesig.races.Outcomes.assertOutcome;

import com.google.protobuf.ByteString;
import io.grpc.Attributes;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.splicesig.ManualTime;
import org.splicesig.Message;
import org.splicesig.SignQueue;
import org.splicesig.grpc.transport.InboundMeter;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.TrustedKey;
import org.splicesig.proto.v1.VerifyItem;
import org.splicesig.proto.v1.VerifyStreamRequest;
import org.splicesig.proto.v1.VerifyStreamResponse;
import org.splicesig.races.HashKey;
import org.splicesig.races.Race;

class ServiceRaces {
  private static final HashKey KEY = new HashKey("a");
  private static final Message MESSAGE = Message.of("message");

  @Test
  void aFrameIsAnsweredOnceWhateverOrderItsItemsFinishIn() throws Exception {
    Race.explore(
        () -> {
          CompletableFuture<String> first = new CompletableFuture<>();
          CompletableFuture<String> second = new CompletableFuture<>();
          RequestResults<String, String> answer =
              new RequestResults<>(new MemoryBudget.Cost(2, 2), (id, value, failure) -> id + value);
          answer.add("a", first);
          answer.add("b", second);
          AtomicInteger answered = new AtomicInteger();
          Runnable send =
              () ->
                  answered.addAndGet(
                      answer.isDone() && first.isDone() && second.isDone() ? 1 : 100);
          return Race.of(
                  () -> answer.whenDone(send),
                  () -> first.complete("1"),
                  () -> second.complete("2"))
              .then(
                  () -> {
                    assertEquals(1, answered.get());
                    assertEquals(List.of("a1", "b2"), answer.results());
                  });
        });
  }

  @Test
  void signingAgainstARetuning() throws Exception {
    SigningKey sealer = SigningKey.generate();
    TrustedKey terms = TrustedKey.of(sealer.publicKey());
    ServiceSettings.Tuning retuned =
        new ServiceSettings.Tuning(null, 2, null, null, null, null, null);
    Race.exploreWithWorkers(
        () -> {
          NamedKey key =
              new NamedKey("a", id -> Optional.of(terms), 1 << 20, new ManualTime(HashKey.START));
          key.update(new ServiceSettings.Key(sealer, ServiceSettings.Tuning.DEFAULT));
          SignQueue old = key.queue().orElseThrow();
          Semaphore retired = new Semaphore(0);
          return Race.of(
              () -> {
                key.update(new ServiceSettings.Key(sealer, retuned));
                old.close();
                retired.release();
              },
              () -> {
                CompletableFuture<byte[]> signed = key.sign(MESSAGE);
                retired.acquire();
                key.queue().orElseThrow().close();
                assertOutcome(signed, "OK");
              });
        });
  }

  @Test
  void everyVerdictOnAStreamIsSent() throws Exception {
    ServiceSettings settings =
        ServiceSettings.open(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            true, // A local token would need the file system, which Lincheck forbids.
            Map.of(),
            TrustedKeys.NONE.with("a", TrustedKey.of(KEY)),
            List.of());
    VerifyStreamRequest.Builder frame = VerifyStreamRequest.newBuilder();
    for (String id : List.of("1", "2")) {
      frame.addItems(
          VerifyItem.newBuilder()
              .setId(id)
              .setSigner("a")
              .setMessage(ByteString.copyFromUtf8("message"))
              .setSignature(ByteString.copyFrom(KEY.sign(MESSAGE))));
    }
    byte[] bytes = frame.build().toByteArray();
    Race.exploreWithWorkers(
        () -> {
          SharedState shared = new SharedState(settings, new ManualTime(HashKey.START));
          Receiver client = new Receiver();
          Context metered =
              InboundMeter.factory()
                  .newServerStreamTracer("", new Metadata())
                  .filterContext(Context.ROOT);
          metered
              .call(() -> new VerifyStreamCall(shared, client, new Metadata()).start())
              .onMessage(bytes);
          return Race.of(
              () -> {
                shared.verifier.close();
                client.results.acquire(2);
                shared.executor.shutdown();
              });
        },
        "org.splicesig.grpc.server.Metrics",
        "org.splicesig.grpc.server.RequestParser",
        "io.micrometer.*",
        "io.prometheus.*");
  }

  /** Counts the results that a stream sends. */
  private static final class Receiver extends ServerCall<byte[], VerifyStreamResponse> {
    final Semaphore results = new Semaphore(0);
    private final Attributes connection = Connection.filter().transportReady(Attributes.EMPTY);

    @Override
    public void sendMessage(VerifyStreamResponse response) {
      results.release(response.getResultsCount());
    }

    @Override
    public void request(int frames) {}

    @Override
    public void sendHeaders(Metadata headers) {}

    @Override
    public void close(Status status, Metadata trailers) {}

    @Override
    public boolean isCancelled() {
      return false;
    }

    @Override
    public Attributes getAttributes() {
      return connection;
    }

    @Override
    @SuppressWarnings("unchecked") // Only its name and type are read.
    public MethodDescriptor<byte[], VerifyStreamResponse> getMethodDescriptor() {
      return (MethodDescriptor<byte[], VerifyStreamResponse>)
          (MethodDescriptor<?, ?>) Methods.VERIFY_STREAM;
    }
  }
}
