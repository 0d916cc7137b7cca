package org.splicesig.grpc.client;

import static com.google.protobuf.UnsafeByteOperations.unsafeWrap;
import static org.splicesig.proto.v1.RejectionReason.REJECTION_REASON_BAD_SEAL;
import static org.splicesig.proto.v1.RejectionReason.REJECTION_REASON_KEY_NOT_VALID_THEN;
import static org.splicesig.proto.v1.RejectionReason.REJECTION_REASON_KEY_REVOKED;
import static org.splicesig.proto.v1.RejectionReason.REJECTION_REASON_MISMATCH;
import static org.splicesig.proto.v1.RejectionReason.REJECTION_REASON_UNKNOWN_KEY;
import static org.splicesig.proto.v1.RejectionReason.REJECTION_REASON_UNSPECIFIED;

import io.grpc.MethodDescriptor;
import io.grpc.StatusException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.splicesig.RejectedException;
import org.splicesig.SignException;
import org.splicesig.Verified;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.proto.v1.RejectionReason;
import org.splicesig.proto.v1.Verdict;
import org.splicesig.proto.v1.VerifyItem;
import org.splicesig.proto.v1.VerifyResult;
import org.splicesig.proto.v1.VerifyStreamRequest;
import org.splicesig.proto.v1.VerifyStreamResponse;

/** VerifyStream. No id is used twice, so a result can never be taken for another item's. */
final class VerifyProtocol
    implements StreamProtocol<PendingVerify, VerifyStreamRequest, VerifyStreamResponse> {
  private static final RpcFailure NO_VERDICT =
      RpcFailure.of(
          SignException.Reason.UNAVAILABLE, "the server sent no verdict that is known here");

  private static final RpcFailure NOT_STRICT =
      RpcFailure.of(
          SignException.Reason.DENIED,
          "the server does not say that it checked this seal; upgrade the servers first");

  private final Map<String, PendingVerify> unanswered = new LinkedHashMap<>();
  private final boolean strict;
  private long ids;

  VerifyProtocol(boolean strict) {
    this.strict = strict;
  }

  @Override
  public MethodDescriptor<VerifyStreamRequest, VerifyStreamResponse> method() {
    return Methods.VERIFY_STREAM;
  }

  @Override
  public VerifyStreamRequest write(List<PendingVerify> items, List<PendingVerify> forced) {
    VerifyStreamRequest.Builder frame = VerifyStreamRequest.newBuilder();
    for (PendingVerify item : items) {
      item.id = Long.toString(ids++);
      unanswered.put(item.id, item);
      VerifyItem.Builder sent =
          VerifyItem.newBuilder()
              .setDigest(unsafeWrap(item.message.digest()))
              .setSigner(item.claim.signer())
              .setSignature(unsafeWrap(item.signature))
              .setStrict(strict)
              .setId(item.id);
      byte[] context = item.message.context();
      frame.addItems(context.length == 0 ? sent : sent.setRawContext(unsafeWrap(context)));
    }
    forced.forEach(item -> frame.addForceIds(item.id));
    return frame.build();
  }

  @Override
  public void read(VerifyStreamResponse frame, Answers<PendingVerify> answers)
      throws StatusException {
    List<PendingVerify> items = new ArrayList<>(frame.getResultsCount());
    for (VerifyResult result : frame.getResultsList()) {
      PendingVerify item = unanswered.remove(result.getId());
      if (item == null) {
        items.forEach(earlier -> unanswered.put(earlier.id, earlier));
        throw StreamProtocol.violation("a result for no item that was waiting");
      }
      items.add(item);
    }
    for (int i = 0; i < items.size(); i++) {
      answer(items.get(i), frame.getResults(i), answers);
    }
  }

  private void answer(PendingVerify item, VerifyResult result, Answers<PendingVerify> answers) {
    RejectedException.Reason reason = reason(result.getReason());
    if (result.hasError()) {
      answers.fault(item, RpcFailure.of(result.getError()));
    } else if (result.getVerdict() == Verdict.VERDICT_VALID && result.getReasonValue() == 0) {
      accept(item, result.getSealChecked(), answers);
    } else if (result.getVerdict() == Verdict.VERDICT_REJECTED && reason != null) {
      answers.decide(new ItemOutcome<>(item, null, new RejectedException(reason, "by the server")));
    } else {
      answers.fault(item, NO_VERDICT);
    }
  }

  private void accept(PendingVerify item, boolean sealChecked, Answers<PendingVerify> answers) {
    Verified claim = item.claim;
    if (sealChecked) {
      Verified checked = new Verified(claim.signer(), claim.keyId(), claim.signedAt(), true);
      answers.decide(new ItemOutcome<>(item, checked, null));
    } else if (strict) {
      answers.fault(item, NOT_STRICT);
    } else {
      answers.decide(new ItemOutcome<>(item, claim, null));
    }
  }

  private static RejectedException.@Nullable Reason reason(RejectionReason reason) {
    return switch (reason) {
      case REJECTION_REASON_MALFORMED -> RejectedException.Reason.MALFORMED;
      case REJECTION_REASON_UNSUPPORTED -> RejectedException.Reason.UNSUPPORTED;
      case REJECTION_REASON_MISMATCH -> RejectedException.Reason.MISMATCH;
      case REJECTION_REASON_UNKNOWN_KEY -> RejectedException.Reason.UNKNOWN_KEY;
      case REJECTION_REASON_KEY_REVOKED -> RejectedException.Reason.KEY_REVOKED;
      case REJECTION_REASON_KEY_NOT_VALID_THEN -> RejectedException.Reason.KEY_NOT_VALID_THEN;
      case REJECTION_REASON_BAD_SEAL -> RejectedException.Reason.BAD_SEAL;
      case REJECTION_REASON_UNSPECIFIED, UNRECOGNIZED -> null;
    };
  }

  @Override
  public Collection<PendingVerify> unanswered() {
    return unanswered.values();
  }
}
