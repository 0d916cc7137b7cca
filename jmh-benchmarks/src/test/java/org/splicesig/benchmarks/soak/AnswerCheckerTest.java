package org.splicesig.benchmarks.soak;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.splicesig.proto.v1.RejectionReason.REJECTION_REASON_BAD_SEAL;
import static org.splicesig.proto.v1.RejectionReason.REJECTION_REASON_MISMATCH;
import static org.splicesig.proto.v1.RejectionReason.REJECTION_REASON_UNSPECIFIED;

import com.google.protobuf.ByteString;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.splicesig.proto.v1.ErrorCode;
import org.splicesig.proto.v1.ItemError;
import org.splicesig.proto.v1.ListRange;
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

  @Test
  void rightAnswersToListsAreCountedApartToo() {
    List<String> ids = openLists(1);
    accept(ids.get(0));
    reject(ids.get(1), REJECTION_REASON_BAD_SEAL, 0, 64);
    assertCounts(
        Map.of(
            SoakCounter.ACCEPTED, 1L,
            SoakCounter.LISTS_ACCEPTED, 1L,
            SoakCounter.REJECTED, 1L,
            SoakCounter.LISTS_REJECTED, 1L),
        0);
  }

  @Test
  void catchesWrongRepeatedAndLostAnswersToLists() {
    List<String> ids = openLists(3);
    reject(ids.get(0), REJECTION_REASON_BAD_SEAL, 0, 64);
    accept(ids.get(1));
    reject(ids.get(1), REJECTION_REASON_BAD_SEAL, 0, 64);
    reject(ids.get(2), REJECTION_REASON_MISMATCH, 0, 64);
    assertCounts(
        Map.of(
            SoakCounter.GENUINE_REJECTED, 1L,
            SoakCounter.FORGERY_ACCEPTED, 1L,
            SoakCounter.DOUBLED, 1L,
            SoakCounter.WRONG_REASON, 1L,
            SoakCounter.UNANSWERED, 1L),
        5);
  }

  @Test
  void catchesAWrongOrMissingRange() {
    List<String> ids = openLists(3);
    accept(ids.get(0));
    reject(ids.get(1), REJECTION_REASON_BAD_SEAL, 1, 64);
    reject(ids.get(2), REJECTION_REASON_BAD_SEAL, 0, 63);
    reject(ids.get(3), REJECTION_REASON_BAD_SEAL);
    assertCounts(
        Map.of(
            SoakCounter.ACCEPTED, 1L, SoakCounter.LISTS_ACCEPTED, 1L, SoakCounter.WRONG_RANGE, 3L),
        3);
  }

  @Test
  void catchesARangeForASingleItem() {
    accept(genuine);
    reject(forged, REJECTION_REASON_BAD_SEAL, 0, 1);
    assertCounts(Map.of(SoakCounter.ACCEPTED, 1L, SoakCounter.WRONG_RANGE, 1L), 1);
  }

  @Test
  void onlyABundleSignsAListAndOnlyASignatureASingleItem() {
    ByteString proof = ByteString.copyFromUtf8("proof");
    signAll(SignResult.newBuilder().setSignature(proof));
    assertCounts(Map.of(SoakCounter.SIGNED, 124L, SoakCounter.UNEXPECTED_ERROR, 4L), 4);
    signAll(SignResult.newBuilder().setBundle(proof));
    assertCounts(
        Map.of(
            SoakCounter.SIGNED,
            4L,
            SoakCounter.LISTS_SIGNED,
            4L,
            SoakCounter.UNEXPECTED_ERROR,
            124L),
        124);
  }

  /** Starts a new tally, and gives every item of a frame to sign this answer. */
  private void signAll(SignResult.Builder answer) {
    PhaseCounters unused = ledger.settle();
    EncodedRequest frame = EncodedRequest.toSign(SoakServerFiles.LOCAL, "");
    for (String id : ids(ledger.open(SoakClient.SIGN_STREAM, false, frame, 0))) {
      ledger.signed(answer.setId(id).build());
    }
  }

  /** Starts a new tally, and returns the ids of a genuine list and then of some with bad seals. */
  private List<String> openLists(int forgeries) {
    PhaseCounters unused = ledger.settle();
    VerifyItem list =
        ItemForm.DIGEST_LIST.toVerify("list", ByteString.copyFromUtf8("bundle")).build();
    List<EncodedRequest.Claim> claims =
        new ArrayList<>(List.of(EncodedRequest.Claim.genuine(list)));
    claims.addAll(
        Collections.nCopies(
            forgeries, new EncodedRequest.Claim(list, REJECTION_REASON_BAD_SEAL, 64)));
    return ids(ledger.open(SoakClient.VERIFY_STREAM, false, EncodedRequest.toVerify(claims), 0));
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
    ledger.verified(rejection(id, reason).build());
  }

  private void reject(String id, RejectionReason reason, int first, int count) {
    ListRange range = ListRange.newBuilder().setFirst(first).setCount(count).build();
    ledger.verified(rejection(id, reason).setRejectedRange(range).build());
  }

  private static VerifyResult.Builder rejection(String id, RejectionReason reason) {
    return VerifyResult.newBuilder()
        .setId(id)
        .setVerdict(Verdict.VERDICT_REJECTED)
        .setReason(reason);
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
