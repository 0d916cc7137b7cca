package org.splicesig.benchmarks.soak;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageOrBuilder;
import com.google.protobuf.TextFormat;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;
import org.splicesig.benchmarks.soak.EncodedRequest.Expected;
import org.splicesig.proto.v1.ErrorCode;
import org.splicesig.proto.v1.RejectionReason;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.VerifyResult;

/**
 * Holds each item from when it is sent until its one answer, and judges that answer. No id is used
 * twice, so a repeat is caught however late it comes. Not thread-safe.
 */
final class AnswerChecker {
  /** A frame that has been sent, and the places of its items that have no answer yet. */
  record Request(
      long serial,
      SoakClient client,
      boolean unary,
      EncodedRequest frame,
      long dueAt,
      long sentAt,
      BitSet waiting) {}

  /** An answer that the server had lost would otherwise be made good by the next cut, unseen. */
  static final long LONGEST_WAIT = TimeUnit.SECONDS.toNanos(10);

  private static final int MOST_DESCRIBED = 20;

  private final LongSupplier nanoTime;
  private final Set<Long> described = new HashSet<>();
  private final Map<Long, Request> open = new HashMap<>();
  private long serials;
  private PhaseCounters tally = new PhaseCounters();
  private boolean sealerTroubled;

  AnswerChecker(LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
  }

  PhaseCounters tally() {
    return tally;
  }

  /** Says whether the plug-in's key may fail. No other ever may. */
  void expectFailedSeals(boolean expected) {
    sealerTroubled = expected;
  }

  Request open(SoakClient client, boolean unary, EncodedRequest frame, long dueAt) {
    Request request =
        new Request(serials++, client, unary, frame, dueAt, nanoTime.getAsLong(), new BitSet());
    request.waiting.set(0, frame.size());
    open.put(request.serial, request);
    tally.add(SoakCounter.SENT, frame.size());
    return request;
  }

  int openRequests() {
    return open.size();
  }

  void signed(SignResult result) {
    Request request = strike(result.getId());
    if (request == null) {
      return;
    }
    String key = request.frame.key;
    boolean mayFail = sealerTroubled && key.equals(SoakServerFiles.REMOTE);
    boolean isList = request.frame.expected(result.getId()).isList();
    ByteString proof = isList ? result.getBundle() : result.getSignature();
    record(
        request,
        isList,
        result,
        switch (result.getError().getCode()) {
          case ERROR_CODE_UNSPECIFIED ->
              key.isEmpty() || proof.isEmpty() ? SoakCounter.UNEXPECTED_ERROR : SoakCounter.SIGNED;
          case ERROR_CODE_OVERLOADED -> SoakCounter.REFUSED;
          case ERROR_CODE_SEAL_FAILED ->
              mayFail ? SoakCounter.SEAL_FAILED : SoakCounter.UNEXPECTED_ERROR;
          case ERROR_CODE_SEAL_TIMED_OUT ->
              mayFail ? SoakCounter.SEAL_TIMED_OUT : SoakCounter.UNEXPECTED_ERROR;
          default -> SoakCounter.UNEXPECTED_ERROR;
        });
  }

  void verified(VerifyResult result) {
    Request request = strike(result.getId());
    if (request != null) {
      Expected expected = request.frame.expected(result.getId());
      record(request, expected.isList(), result, judge(result, expected));
    }
  }

  private void record(
      Request request, boolean isList, MessageOrBuilder result, SoakCounter outcome) {
    tally.add(request.client, outcome);
    if (isList) {
      switch (outcome) {
        case SIGNED -> tally.add(SoakCounter.LISTS_SIGNED, 1);
        case ACCEPTED -> tally.add(SoakCounter.LISTS_ACCEPTED, 1);
        case REJECTED -> tally.add(SoakCounter.LISTS_REJECTED, 1);
        default -> {}
      }
    }
    if (outcome.isFault()) {
      describe(
          request, outcome, TextFormat.printer().emittingSingleLine(true).printToString(result));
    }
  }

  /** Says what the counts cannot, for the first few requests with a fault. */
  private void describe(Request request, SoakCounter fault, String detail) {
    if (described.size() < MOST_DESCRIBED && described.add(request.serial)) {
      System.err.printf(
          "  fault, %s: %s, %,d ms after sending: %.200s%n",
          fault.label, request.client, (nanoTime.getAsLong() - request.sentAt) / 1_000_000, detail);
    }
  }

  private static SoakCounter judge(VerifyResult result, Expected expected) {
    boolean genuine = expected.reason() == RejectionReason.REJECTION_REASON_UNSPECIFIED;
    return switch (result.getVerdict()) {
      case VERDICT_VALID -> genuine ? SoakCounter.ACCEPTED : SoakCounter.FORGERY_ACCEPTED;
      case VERDICT_REJECTED -> {
        if (genuine) {
          yield SoakCounter.GENUINE_REJECTED;
        }
        if (result.getReason() != expected.reason()) {
          yield SoakCounter.WRONG_REASON;
        }
        yield result.getRejectedRange().equals(expected.range())
            ? SoakCounter.REJECTED
            : SoakCounter.WRONG_RANGE;
      }
      default ->
          result.getError().getCode() == ErrorCode.ERROR_CODE_OVERLOADED
              ? SoakCounter.REFUSED
              : SoakCounter.UNEXPECTED_ERROR;
    };
  }

  /** Marks an item as answered, and returns its request unless it was not waiting. */
  private @Nullable Request strike(String id) {
    Request request;
    int place;
    try {
      request = open.get(EncodedRequest.serial(id));
      place = EncodedRequest.place(id);
    } catch (IllegalArgumentException notOurs) {
      tally.add(SoakCounter.DOUBLED, 1);
      return null;
    }
    if (request == null || !request.waiting.get(place)) {
      tally.add(SoakCounter.DOUBLED, 1);
      return null;
    }
    request.waiting.clear(place);
    if (request.waiting.isEmpty()) {
      open.remove(request.serial);
      time(request, request.unary ? tally.called : tally.streamed);
    }
    return request;
  }

  /** Takes a unary call's refusal as the answer to all its items. */
  void refused(Request request) {
    if (request.waiting.isEmpty()) {
      tally.add(SoakCounter.DOUBLED, request.frame.size());
    }
    time(request, tally.refusal);
    close(request, SoakCounter.REFUSED);
  }

  private void time(Request request, Histogram times) {
    long now = nanoTime.getAsLong();
    times.recordValue(now - request.dueAt);
    if (now - request.sentAt > LONGEST_WAIT) {
      tally.add(SoakCounter.OVERDUE, request.frame.size());
      describe(request, SoakCounter.OVERDUE, "the whole frame");
    }
  }

  /** Gives up on whatever part of a request is still waiting. */
  void lost(Request request) {
    if (!request.waiting.isEmpty()) {
      describe(request, SoakCounter.UNANSWERED, request.waiting.cardinality() + " items");
    }
    close(request, SoakCounter.UNANSWERED);
  }

  private void close(Request request, SoakCounter as) {
    tally.add(as, request.waiting.cardinality());
    request.waiting.clear();
    open.remove(request.serial);
  }

  /** Counts all that still waits as unanswered, returns the tally and begins another. */
  PhaseCounters settle() {
    List.copyOf(open.values()).forEach(this::lost);
    PhaseCounters settled = tally;
    tally = new PhaseCounters();
    return settled;
  }
}
