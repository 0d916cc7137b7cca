package org.splicesig.benchmarks.soak;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.splicesig.proto.v1.RejectionReason.REJECTION_REASON_BAD_SEAL;
import static org.splicesig.proto.v1.RejectionReason.REJECTION_REASON_MISMATCH;
import static org.splicesig.proto.v1.RejectionReason.REJECTION_REASON_UNSPECIFIED;

import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.splicesig.proto.v1.ErrorCode;
import org.splicesig.proto.v1.ItemError;
import org.splicesig.proto.v1.RejectionReason;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.Verdict;
import org.splicesig.proto.v1.VerifyItem;
import org.splicesig.proto.v1.VerifyRequest;
import org.splicesig.proto.v1.VerifyResult;

/** Plants wrong answers, which the soak must notice. */
class AnswerCheckerTest {
  private static final EncodedRequest GENUINE_THEN_FORGED =
      EncodedRequest.toVerify(
          Stream.of(REJECTION_REASON_UNSPECIFIED, REJECTION_REASON_BAD_SEAL)
              .map(reason -> new EncodedRequest.Claim(VerifyItem.getDefaultInstance(), reason))
              .toList());

  private long now;
  private final AnswerChecker ledger = new AnswerChecker(() -> now);
  private final AnswerChecker.Request request =
      ledger.open(SoakClient.VERIFY_STREAM, false, GENUINE_THEN_FORGED, 0);
  private final String genuine = ids(request).get(0);
  private final String forged = ids(request).get(1);

  @Test
  void rightAnswersInAnyOrderAreNoFault() {
    reject(forged, REJECTION_REASON_BAD_SEAL);
    accept(genuine);
    assertCounts(Map.of(SoakCounter.ACCEPTED, 1L, SoakCounter.REJECTED, 1L), 0);
  }

  @Test
  void catchesWrongVerdicts() {
    accept(forged);
    reject(genuine, REJECTION_REASON_BAD_SEAL);
    assertCounts(Map.of(SoakCounter.FORGERY_ACCEPTED, 1L, SoakCounter.GENUINE_REJECTED, 1L), 2);
  }

  @Test
  void catchesAWrongReasonAndALostAnswer() {
    reject(forged, REJECTION_REASON_MISMATCH);
    assertCounts(Map.of(SoakCounter.WRONG_REASON, 1L, SoakCounter.UNANSWERED, 1L), 2);
  }

  @Test
  void catchesRepeatsEarlyAndLateAndStrays() {
    accept(genuine);
    accept(genuine);
    reject(forged, REJECTION_REASON_BAD_SEAL);
    reject(forged, REJECTION_REASON_BAD_SEAL);
    accept("no id");
    assertCounts(
        Map.of(SoakCounter.ACCEPTED, 1L, SoakCounter.REJECTED, 1L, SoakCounter.DOUBLED, 3L), 3);
  }

  @Test
  void resendsOnlyWhatIsUnansweredAndTakesUndecidedForAFault() {
    accept(genuine);
    assertEquals(List.of(forged), ids(request));
    ledger.verified(
        VerifyResult.newBuilder()
            .setId(forged)
            .setError(error(ErrorCode.ERROR_CODE_UNAVAILABLE))
            .build());
    assertCounts(Map.of(SoakCounter.ACCEPTED, 1L, SoakCounter.UNEXPECTED_ERROR, 1L), 1);
  }

  @Test
  void catchesAnAnswerThatOnlyALaterCutBroughtOut() {
    accept(genuine);
    now += AnswerChecker.LONGEST_WAIT + 1;
    reject(forged, REJECTION_REASON_BAD_SEAL);
    assertCounts(
        Map.of(SoakCounter.ACCEPTED, 1L, SoakCounter.REJECTED, 1L, SoakCounter.OVERDUE, 2L), 2);
  }

  @Test
  void catchesARefusalOfWhatWasAnswered() {
    accept(genuine);
    reject(forged, REJECTION_REASON_BAD_SEAL);
    ledger.refused(request);
    assertCounts(
        Map.of(SoakCounter.ACCEPTED, 1L, SoakCounter.REJECTED, 1L, SoakCounter.DOUBLED, 2L), 2);
  }

  @Test
  void onlyThePluginMayFailToSeal() {
    ledger.refused(request);
    ledger.expectFailedSeals(true);
    for (String key : List.of(SoakServerFiles.LOCAL, SoakServerFiles.REMOTE)) {
      for (String id :
          ids(ledger.open(SoakClient.SIGN_STREAM, false, EncodedRequest.toSign(key, ""), 0))) {
        ledger.signed(
            SignResult.newBuilder()
                .setId(id)
                .setError(error(ErrorCode.ERROR_CODE_SEAL_FAILED))
                .build());
      }
    }
    long items = EncodedRequest.ITEMS;
    assertCounts(
        Map.of(
            SoakCounter.REFUSED,
            2L,
            SoakCounter.SEAL_FAILED,
            items,
            SoakCounter.UNEXPECTED_ERROR,
            items),
        items);
  }

  /** Reads them from the wire, where items to sign and to verify have their ids in one field. */
  private static List<String> ids(AnswerChecker.Request request) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    UnansweredItems outgoing = new UnansweredItems(request, false);
    int length = outgoing.available();
    assertDoesNotThrow(() -> outgoing.drainTo(out));
    byte[] bytes = out.toByteArray();
    assertEquals(length, bytes.length);
    return assertDoesNotThrow(() -> VerifyRequest.parseFrom(bytes)).getItemsList().stream()
        .map(VerifyItem::getId)
        .toList();
  }

  private static ItemError error(ErrorCode code) {
    return ItemError.newBuilder().setCode(code).build();
  }

  private void accept(String id) {
    ledger.verified(VerifyResult.newBuilder().setId(id).setVerdict(Verdict.VERDICT_VALID).build());
  }

  private void reject(String id, RejectionReason reason) {
    ledger.verified(
        VerifyResult.newBuilder()
            .setId(id)
            .setVerdict(Verdict.VERDICT_REJECTED)
            .setReason(reason)
            .build());
  }

  private void assertCounts(Map<SoakCounter, Long> expected, long faults) {
    PhaseCounters tally = ledger.settle();
    assertEquals(
        expected,
        Stream.of(SoakCounter.values())
            .filter(count -> count != SoakCounter.SENT && tally.get(count) > 0)
            .collect(Collectors.toMap(count -> count, tally::get)));
    assertEquals(faults, tally.faults());
  }
}
