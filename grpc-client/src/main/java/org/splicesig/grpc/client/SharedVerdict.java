package org.splicesig.grpc.client;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.splicesig.RejectedException;
import org.splicesig.SignException;
import org.splicesig.grpc.client.StreamProtocol.Answers;
import org.splicesig.proto.v1.RejectionReason;
import org.splicesig.proto.v1.Verdict;
import org.splicesig.proto.v1.VerifyResult;

/**
 * Turns the server's results into one verdict: one result for all the messages with a claim, or one
 * for each piece of a list. Only a plain valid result for every piece gives a success. Not
 * thread-safe.
 */
final class SharedVerdict {
  private static final RpcFailure NO_VERDICT =
      RpcFailure.of(
          SignException.Reason.UNAVAILABLE, "the server sent no verdict that is known here");

  private static final RpcFailure NOT_STRICT =
      RpcFailure.of(
          SignException.Reason.DENIED,
          "the server does not say that it checked this seal; upgrade the servers first");

  final List<PendingVerify<?>> items = new ArrayList<>(1);
  boolean forced;

  /** The id of its first item on the wire. */
  private final String id;

  private final boolean strict;
  private int resultsDue;
  private int proofsJudged;
  private boolean sealChecked = true;

  // The earliest proof that was not accepted, and why: one of the last two is then set.
  private int failedAt = Integer.MAX_VALUE;
  private RejectedException.@Nullable Reason rejection;
  private @Nullable RpcFailure fault;

  SharedVerdict(String id, boolean strict) {
    this.id = id;
    this.strict = strict;
  }

  void add(PendingVerify<?> item) {
    items.add(item);
    item.id = id;
  }

  void expectResult() {
    resultsDue++;
  }

  /** Takes the result for some proofs, and answers the items if it is the last. */
  void take(VerifyResult result, int first, int proofs, Answers<PendingVerify<?>> answers) {
    RejectedException.Reason reason = reason(result.getReason());
    if (result.hasError()) {
      fail(first, null, RpcFailure.of(result.getError()));
    } else if (result.getVerdict() == Verdict.VERDICT_VALID && result.getReasonValue() == 0) {
      sealChecked &= result.getSealChecked();
      if (strict && !result.getSealChecked()) {
        fail(first, null, NOT_STRICT);
      }
    } else if (result.getVerdict() == Verdict.VERDICT_REJECTED && reason != null) {
      int within = result.getRejectedRange().getFirst();
      fail(first + (within >= 0 && within < proofs ? within : 0), reason, null);
    } else {
      fail(first, null, NO_VERDICT);
    }
    proofsJudged += result.hasError() ? 0 : proofs;
    if (--resultsDue == 0) {
      items.forEach(item -> answer(item, answers));
    } else {
      items.forEach(item -> answers.progress(item, proofsJudged));
    }
  }

  private void fail(int at, RejectedException.@Nullable Reason reason, @Nullable RpcFailure why) {
    if (at < failedAt) {
      failedAt = at;
      rejection = reason;
      fault = why;
    }
  }

  private void answer(PendingVerify<?> item, Answers<PendingVerify<?>> answers) {
    if (fault != null) {
      answers.fault(item, fault);
    } else if (rejection == null) {
      answers.decide(item.accepted(sealChecked));
    } else {
      RejectedException rejected = new RejectedException(rejection, "by the server");
      if (item instanceof PendingVerify.OfList list) {
        rejected = new RejectedException(rejected, list.ranges.get(failedAt));
      }
      answers.decide(new ItemOutcome<>(item, null, rejected));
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
}
