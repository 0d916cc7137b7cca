package org.splicesig.grpc.client;

import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.grpc.StatusException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.splicesig.Message;
import org.splicesig.SignQueue;
import org.splicesig.Verified;
import org.splicesig.internal.EntryId;
import org.splicesig.keys.SigningKey;
import org.splicesig.proto.v1.ErrorCode;
import org.splicesig.proto.v1.ItemError;
import org.splicesig.proto.v1.RejectionReason;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.SignStreamResponse;
import org.splicesig.proto.v1.Verdict;
import org.splicesig.proto.v1.VerifyResult;
import org.splicesig.proto.v1.VerifyStreamResponse;

/** The fuzz target for a server's answer to two items. */
class ResponseFuzzTest {
  enum Form {
    SIGN_RESPONSE,
    VERIFY_RESPONSE
  }

  private static final Message MESSAGE = Message.of("signed");

  private final SigningKey key = SigningKey.generate();
  private final byte[] signature;
  private int streams;

  ResponseFuzzTest() {
    try (SignQueue queue = SignQueue.create(key)) {
      signature = queue.sign(MESSAGE).join();
    }
  }

  List<byte[]> seeds(Form form) {
    if (form == Form.SIGN_RESPONSE) {
      ItemError error =
          ItemError.newBuilder()
              .setCode(ErrorCode.ERROR_CODE_OVERLOADED)
              .setMessage("full")
              .build();
      return List.of(
          SignStreamResponse.newBuilder()
              .addResults(SignResult.newBuilder().setSignature(ByteString.copyFrom(signature)))
              .addResults(SignResult.newBuilder().setError(error))
              .build()
              .toByteArray());
    }
    return List.of(
        VerifyStreamResponse.newBuilder()
            .addResults(VerifyResult.newBuilder().setId("1").setVerdict(Verdict.VERDICT_VALID))
            .addResults(
                VerifyResult.newBuilder()
                    .setId("0")
                    .setVerdict(Verdict.VERDICT_REJECTED)
                    .setReason(RejectionReason.REJECTION_REASON_BAD_SEAL))
            .build()
            .toByteArray());
  }

  boolean accepts(Form form, byte[] input) {
    try {
      return form == Form.SIGN_RESPONSE
          ? read(
              new SignProtocol(""),
              () -> new PendingSign.OfMessage(MESSAGE, "s" + streams++, 0),
              SignStreamResponse.parseFrom(input))
          : read(new VerifyProtocol(false), this::verifying, VerifyStreamResponse.parseFrom(input));
    } catch (InvalidProtocolBufferException e) {
      return false;
    }
  }

  private PendingVerify<?> verifying() {
    Verified vouched = new Verified("s" + streams++, key.publicKey().id(), Instant.EPOCH);
    ClientPrechecker.Claim claim =
        new ClientPrechecker.Claim(vouched, new EntryId(0, 0, 0, 1), List.of(), 0);
    return new PendingVerify.OfMessage(null, new PendingVerify.Proof(MESSAGE, signature, claim), 0);
  }

  /** Whatever comes, each item is either answered once or still waiting. */
  private static <I, R> boolean read(StreamProtocol<I, ?, R> protocol, Supplier<I> item, R frame) {
    List<I> items = List.of(item.get(), item.get());
    List<Object> accounted = new ArrayList<>();
    protocol.write(items, List.of(), 256);
    boolean accepted = true;
    try {
      protocol.read(
          frame,
          new StreamProtocol.Answers<I>() {
            @Override
            public void decide(ItemOutcome<?> outcome) {
              accounted.add(outcome.item());
            }

            @Override
            public void progress() {}

            @Override
            public void fault(I failed, RpcFailure fault) {
              assertTrue(fault.message().chars().noneMatch(Character::isISOControl));
              accounted.add(failed);
            }
          });
    } catch (StatusException e) {
      accepted = false;
    }
    accounted.addAll(protocol.unanswered());
    assertTrue(accounted.size() == items.size() && accounted.containsAll(items));
    return accepted;
  }

  @ParameterizedTest
  @EnumSource
  void everySeedIsAccepted(Form form) throws Exception {
    for (byte[] seed : seeds(form)) {
      assertTrue(accepts(form, seed), () -> HexFormat.of().formatHex(seed));
    }
  }
}
