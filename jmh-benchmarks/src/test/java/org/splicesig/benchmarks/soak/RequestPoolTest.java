package org.splicesig.benchmarks.soak;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.protobuf.ByteString;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.proto.v1.RejectionReason;
import org.splicesig.proto.v1.SignItem;
import org.splicesig.proto.v1.SignRequest;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.VerifyItem;
import org.splicesig.proto.v1.VerifyResult;
import org.splicesig.service.SplicesigServer;

/** The pool's frames get the answers that it expects from a real server. */
class RequestPoolTest {
  private static final String KEY = SoakServerFiles.LOCAL;

  private final AnswerChecker checker = new AnswerChecker(() -> 0);
  private SoakServerFiles site;
  private RequestPool pool;
  private SplicesigServer server;
  private ManagedChannel channel;

  @BeforeEach
  void start(@TempDir Path dir) throws Exception {
    site = new SoakServerFiles(dir);
    pool = new RequestPool(site);
    server = SplicesigServer.fromFile(site.configuration).start();
    Metadata headers = new Metadata();
    headers.put(
        Wire.AUTHORIZATION, "Bearer " + SoakServerFiles.token(SoakClient.SIGN_UNARY.name()));
    channel =
        NettyChannelBuilder.forAddress(server.address())
            .usePlaintext()
            .intercept(MetadataUtils.newAttachHeadersInterceptor(headers))
            .build();
  }

  @AfterEach
  void stop() {
    channel.shutdownNow();
    server.close();
  }

  @Test
  void aFrameToSignHasFourListsAndNoMessageIsSentTwice() throws IOException {
    EncodedRequest frame = pool.next(KEY);
    Set<ByteString> contents = new HashSet<>();
    for (int sends = 0; sends < 2; sends++) {
      ByteString.Output out = ByteString.newOutput();
      open(frame).drainTo(out);
      List<SignItem> items = SignRequest.parseFrom(out.toByteString()).getItemsList();
      assertEquals(128, items.size());
      assertEquals(2, items.stream().filter(i -> i.getList().getMessagesCount() == 64).count());
      assertEquals(
          2, items.stream().filter(i -> i.getList().getDigests().size() == 64 * 32).count());
      for (SignItem item : items) {
        if (item.hasList()) {
          ItemForm.decode(item.getList())
              .forEach(m -> contents.add(ByteString.copyFrom(m.digest())));
        } else {
          contents.add(item.getMessage());
        }
      }
    }
    assertEquals(2 * (124 + 4 * 64), contents.size());
  }

  @Test
  void eachSampledFrameHasOneForgedListOfTheNextKind() {
    int samples = ListForgery.values().length;
    for (int i = 0; i < samples; i++) {
      sample(sign(pool.next(KEY)));
    }
    // With the first frame, whose every item is a revoked key's.
    Set<EncodedRequest> frames = new LinkedHashSet<>();
    Stream.generate(() -> pool.next("")).limit(1000).forEach(frames::add);
    assertEquals(samples + 1, frames.size());
    List<VerifyResult> results = frames.stream().flatMap(frame -> verify(frame).stream()).toList();

    PhaseCounters tally = checker.settle();
    assertEquals(0, tally.faults());
    assertEquals(samples, tally.get(SoakCounter.SAMPLED_BUNDLES));
    assertEquals(4L * samples, tally.get(SoakCounter.LISTS_SIGNED));
    assertEquals(3L * samples, tally.get(SoakCounter.LISTS_ACCEPTED));
    assertEquals(samples + 4, tally.get(SoakCounter.LISTS_REJECTED));
    assertEquals(9L * samples + 128, tally.get(SoakCounter.REJECTED));
    assertEquals(
        List.of(1, 4, 1, 1 + 4, 2),
        Stream.of("MALFORMED", "MISMATCH", "UNKNOWN_KEY", "KEY_REVOKED", "BAD_SEAL")
            .map(name -> RejectionReason.valueOf("REJECTION_REASON_" + name))
            .map(
                reason ->
                    (int)
                        results.stream()
                            .filter(r -> r.hasRejectedRange() && r.getReason() == reason)
                            .count())
            .toList());
  }

  @Test
  void eachForgeryOfEachFormOfListGetsItsReasonAndRange() throws Exception {
    List<SignResult> signed = sign(pool.next(KEY));
    List<EncodedRequest.Claim> claims = new ArrayList<>();
    for (int place = 0; place < signed.size(); place++) {
      SignResult result = signed.get(place);
      if (result.hasBundle()) {
        ItemForm form = ItemForm.at(place);
        VerifyItem genuine =
            form.toVerify(result.getId(), result.getBundle()).setSigner(KEY).build();
        try (StrangerSigner thief = new StrangerSigner(site.revoked)) {
          for (ListForgery forgery : ListForgery.values()) {
            claims.add(forgery.of(genuine, thief.sign(form)));
          }
        }
      }
    }
    assertTrue(
        verify(EncodedRequest.toVerify(claims)).stream().allMatch(VerifyResult::hasRejectedRange));
    PhaseCounters tally = checker.settle();
    assertEquals(0, tally.faults());
    assertEquals(4 * 9, tally.get(SoakCounter.LISTS_REJECTED));
  }

  @Test
  void catchesTheBundlesOfAnEarlierSendOfTheSameFrame() {
    EncodedRequest frame = pool.next(KEY);
    List<SignResult> earlier = sign(frame);
    List<SignResult> results = new ArrayList<>(sign(frame));
    for (int i = 0; i < results.size(); i++) {
      if (results.get(i).hasBundle()) {
        results.set(i, results.get(i).toBuilder().setBundle(earlier.get(i).getBundle()).build());
      }
    }
    sample(results);
    assertEquals(1, checker.tally().get(SoakCounter.BAD_BUNDLE));
    assertEquals(1, checker.tally().faults());
  }

  /** Offers the response so often that it is sampled once. */
  private void sample(List<SignResult> results) {
    for (int i = 0; i < RequestPool.STRIDE; i++) {
      pool.sample(KEY, results, checker.tally());
    }
  }

  private List<SignResult> sign(EncodedRequest frame) {
    List<SignResult> results = call(Methods.SIGN, frame).getResultsList();
    results.forEach(checker::signed);
    return results;
  }

  private List<VerifyResult> verify(EncodedRequest frame) {
    List<VerifyResult> results = call(Methods.VERIFY, frame).getResultsList();
    results.forEach(checker::verified);
    return results;
  }

  private <R> R call(MethodDescriptor<?, R> method, EncodedRequest frame) {
    return ClientCalls.blockingUnaryCall(
        channel,
        method.toBuilder(UnansweredItems.MARSHALLER, method.getResponseMarshaller()).build(),
        CallOptions.DEFAULT.withDeadlineAfter(30, TimeUnit.SECONDS),
        open(frame));
  }

  private UnansweredItems open(EncodedRequest frame) {
    return new UnansweredItems(checker.open(SoakClient.SIGN_UNARY, true, frame, 0), false);
  }
}
