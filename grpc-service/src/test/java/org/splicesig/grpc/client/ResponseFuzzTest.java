package org.splicesig.grpc.client;

import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.grpc.StatusException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.splicesig.Message;
import org.splicesig.MessageList;
import org.splicesig.MessageRange;
import org.splicesig.SignQueue;
import org.splicesig.Verified;
import org.splicesig.internal.EntryId;
import org.splicesig.keys.SigningKey;
import org.splicesig.proto.v1.ErrorCode;
import org.splicesig.proto.v1.ItemError;
import org.splicesig.proto.v1.ListRange;
import org.splicesig.proto.v1.RejectionReason;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.SignStreamResponse;
import org.splicesig.proto.v1.Verdict;
import org.splicesig.proto.v1.VerifyResult;
import org.splicesig.proto.v1.VerifyStreamResponse;

/** The fuzz target for a server's answer to two messages and a list. */
class ResponseFuzzTest {
  enum Form {
    SIGN_RESPONSE,
    VERIFY_RESPONSE
  }

  private static final Message MESSAGE = Message.of("signed");
  private static final MessageList LIST = MessageList.ofMessages(List.of(MESSAGE));

  private final SigningKey key = SigningKey.generate();
  private final byte[] signature;
  private final byte[] bundle;

  ResponseFuzzTest() {
    try (SignQueue queue = SignQueue.create(key)) {
      signature = queue.sign(MESSAGE).join();
      bundle = queue.signBundle(LIST).join();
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
              .addResults(SignResult.newBuilder().setBundle(ByteString.copyFrom(bundle)))
              .addResults(SignResult.newBuilder().setBundle(ByteString.copyFrom(bundle)))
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
            .addResults(
                VerifyResult.newBuilder()
                    .setId("2")
                    .setVerdict(Verdict.VERDICT_REJECTED)
                    .setReason(RejectionReason.REJECTION_REASON_KEY_REVOKED)
                    .setRejectedRange(ListRange.newBuilder().setFirst(1).setCount(1)))
            .build()
            .toByteArray());
  }

  boolean accepts(Form form, byte[] input) {
    try {
      return form == Form.SIGN_RESPONSE
          ? read(
              new SignProtocol(""),
              List.of(
                  new PendingSign.OfList(LIST, "", 0),
                  new PendingSign.OfMessage(MESSAGE, "a", 0),
                  new PendingSign.OfMessage(MESSAGE, "b", 0)),
              SignStreamResponse.parseFrom(input))
          : read(
              new VerifyProtocol(false),
              List.of(
                  new PendingVerify.OfMessage(null, proof("a"), 0),
                  new PendingVerify.OfMessage(null, proof("b"), 0),
                  new PendingVerify.OfList(
                      null,
                      List.of(proof("a"), proof("a")),
                      List.of(new MessageRange(0, 1), new MessageRange(1, 2)),
                      0)),
              VerifyStreamResponse.parseFrom(input));
    } catch (InvalidProtocolBufferException e) {
      return false;
    }
  }

  private PendingVerify.Proof proof(String signer) {
    Verified vouched = new Verified(signer, key.publicKey().id(), Instant.EPOCH);
    return new PendingVerify.Proof(
        MESSAGE,
        signature,
        new ClientPrechecker.Claim(vouched, new EntryId(0, 0, 0, 1), List.of(), 0));
  }

  /** Whatever comes, each item is either answered once or still waiting. */
  private static <I, R> boolean read(StreamProtocol<I, ?, R> protocol, List<I> items, R frame) {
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
            public void progress(I item, int messages) {}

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
