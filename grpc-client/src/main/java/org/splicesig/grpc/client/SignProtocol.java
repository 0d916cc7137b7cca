package org.splicesig.grpc.client;

import static com.google.protobuf.UnsafeByteOperations.unsafeWrap;

import com.google.protobuf.ByteString;
import io.grpc.MethodDescriptor;
import io.grpc.StatusException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import org.splicesig.Bundle;
import org.splicesig.MessageList;
import org.splicesig.MessageRange;
import org.splicesig.RejectedException;
import org.splicesig.SignException.Reason;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.internal.HashChecker;
import org.splicesig.proto.v1.SignItem;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.SignStreamRequest;
import org.splicesig.proto.v1.SignStreamResponse;

/**
 * SignStream, where frames and their items are answered in order. A frame's single messages travel
 * as one list for each stream and context, whose bundle is expanded here. The hashes of all that
 * the server returns are checked, but not its seals.
 */
final class SignProtocol
    implements StreamProtocol<PendingSign, SignStreamRequest, SignStreamResponse> {
  /** Fewer messages than this cost less as items of their own than as a list. */
  private static final int SHORTEST_LIST = 4;

  /** A list fails as a whole, so a message that has failed this often goes alone. */
  private static final int ATTEMPTS_IN_A_LIST = 2;

  /** One item of a frame. */
  private sealed interface Sent {
    default int messages() {
      if (this instanceof Piece piece) {
        return piece.list.size();
      }
      return this instanceof Together together ? together.list.size() : 1;
    }
  }

  private record Alone(PendingSign.OfMessage item) implements Sent {}

  private record Together(List<PendingSign.OfMessage> items, MessageList list) implements Sent {}

  private record Piece(PendingSign.OfList item, MessageRange range, MessageList list, boolean last)
      implements Sent {
    static Piece of(PendingSign.OfList item, MessageRange range, boolean last) {
      boolean whole = range.size() == item.messages;
      return new Piece(
          item, range, whole ? item.list : item.list.subList(range.from(), range.to()), last);
    }
  }

  private record Target(String stream, ByteString context) {}

  private final String key;
  private final Queue<List<Sent>> frames = new ArrayDeque<>();
  private final HashChecker hashes = new HashChecker();

  /** Until it is set all items are lists, so that an old server fails at once, not under load. */
  private boolean serverKnowsLists;

  SignProtocol(String key) {
    this.key = key;
  }

  @Override
  public MethodDescriptor<SignStreamRequest, SignStreamResponse> method() {
    return Methods.SIGN_STREAM;
  }

  @Override
  public List<SignStreamRequest> write(
      List<PendingSign> items, List<PendingSign> forced, int longestList) {
    List<SignStreamRequest> requests = new ArrayList<>(1);
    List<Sent> frame = new ArrayList<>();
    List<PendingSign.OfMessage> singles = new ArrayList<>(items.size());
    for (PendingSign item : items) {
      if (item instanceof PendingSign.OfMessage single) {
        singles.add(single);
      } else if (item instanceof PendingSign.OfList list) {
        list.pieceFault = null;
        List<MessageRange> pieces = list.unsignedPieces(longestList);
        for (MessageRange range : pieces.subList(0, pieces.size() - 1)) {
          requests.add(encode(List.of(Piece.of(list, range, false))));
        }
        frame.add(Piece.of(list, pieces.get(pieces.size() - 1), true));
      }
    }
    group(singles, frame);
    requests.add(encode(frame));
    return requests;
  }

  private void group(List<PendingSign.OfMessage> singles, List<Sent> frame) {
    Map<Target, List<PendingSign.OfMessage>> groups = new LinkedHashMap<>();
    Target last = null;
    List<PendingSign.OfMessage> group = new ArrayList<>(0);
    for (PendingSign.OfMessage single : singles) {
      if (single.attempts >= ATTEMPTS_IN_A_LIST) {
        addGroup(List.of(single), frame);
        continue;
      }
      ByteString context = unsafeWrap(single.message.context());
      if (last == null || !last.stream.equals(single.stream) || !last.context.equals(context)) {
        last = new Target(single.stream, context);
        group = groups.computeIfAbsent(last, absent -> new ArrayList<>());
      }
      group.add(single);
    }
    groups.values().forEach(each -> addGroup(each, frame));
  }

  private void addGroup(List<PendingSign.OfMessage> group, List<Sent> frame) {
    if (serverKnowsLists && group.size() < SHORTEST_LIST) {
      group.forEach(single -> frame.add(new Alone(single)));
    } else {
      frame.add(
          new Together(
              group, MessageList.ofMessages(group.stream().map(each -> each.message).toList())));
    }
  }

  private SignStreamRequest encode(List<Sent> frame) {
    frames.add(frame);
    SignStreamRequest.Builder request = SignStreamRequest.newBuilder();
    for (Sent sent : frame) {
      SignItem.Builder item = SignItem.newBuilder().setKey(key);
      if (sent instanceof Alone alone) {
        item.setStream(alone.item.stream)
            .setDigest(unsafeWrap(alone.item.message.digest()))
            .setRawContext(unsafeWrap(alone.item.message.context()));
      } else if (sent instanceof Together together) {
        item.setStream(together.items.get(0).stream)
            .setList(ListEncoder.encode(together.list, true, item::setRawContext));
      } else if (sent instanceof Piece piece) {
        item.setStream(piece.item.stream)
            .setList(ListEncoder.encode(piece.list, piece.item.oneContext, item::setRawContext));
      }
      request.addItems(item);
    }
    return request.build();
  }

  @Override
  public void read(SignStreamResponse response, Answers<PendingSign> answers)
      throws StatusException {
    int expected = frames.isEmpty() ? 0 : frames.element().size();
    if (response.getResultsCount() != expected) {
      throw StreamProtocol.violation(
          response.getResultsCount() + " results for " + expected + " items");
    }
    List<Sent> frame = frames.isEmpty() ? List.of() : frames.remove();
    for (int i = 0; i < expected; i++) {
      SignResult result = response.getResults(i);
      serverKnowsLists |= result.hasBundle();
      if (frame.get(i) instanceof Alone alone) {
        answer(alone.item, result, answers);
      } else if (frame.get(i) instanceof Together together) {
        answer(together, result, answers);
      } else if (frame.get(i) instanceof Piece piece) {
        answer(piece, result, answers);
      }
    }
  }

  private void answer(PendingSign.OfMessage item, SignResult result, Answers<PendingSign> answers) {
    if (result.hasError()) {
      answers.fault(item, RpcFailure.of(result.getError()));
      return;
    }
    byte[] signature = result.getSignature().toByteArray();
    try {
      hashes.check(item.message, signature);
      answers.decide(new ItemOutcome<>(item, signature, null));
    } catch (RejectedException e) {
      answers.fault(item, wrong(e));
    }
  }

  private static void answer(Together sent, SignResult result, Answers<PendingSign> answers) {
    RpcFailure fault;
    if (result.hasError()) {
      fault = RpcFailure.of(result.getError());
    } else {
      try {
        List<byte[]> signatures =
            Bundle.parse(result.getBundle().toByteArray()).signatures(sent.list);
        for (int i = 0; i < signatures.size(); i++) {
          answers.decide(new ItemOutcome<>(sent.items.get(i), signatures.get(i), null));
        }
        return;
      } catch (RejectedException e) {
        fault = wrong(e);
      }
    }
    for (PendingSign item : sent.items) {
      answers.fault(item, fault);
    }
  }

  private static void answer(Piece piece, SignResult result, Answers<PendingSign> answers) {
    PendingSign.OfList item = piece.item;
    RpcFailure fault =
        result.hasError()
            ? RpcFailure.of(result.getError())
            : addSigned(piece, result.getBundle().toByteArray(), answers);
    if (fault != null) {
      item.pieceFault = fault;
    }
    ItemOutcome<byte[]> outcome = item.outcome();
    if (outcome != null) {
      answers.decide(outcome);
    } else if (item.pieceFault != null && (piece.last || !item.pieceFault.retryable())) {
      answers.fault(item, item.pieceFault);
    }
  }

  /** Returns why the bundle is not for this piece, or null if it is. */
  private static @Nullable RpcFailure addSigned(
      Piece piece, byte[] bundle, Answers<PendingSign> answers) {
    try {
      List<byte[]> unused = Bundle.parse(bundle).signatures(piece.list);
    } catch (RejectedException e) {
      return wrong(e);
    }
    answers.progress(piece.item, piece.item.addSigned(piece.range, bundle));
    return null;
  }

  private static RpcFailure wrong(RejectedException e) {
    String what = "the server sent a signature that would be rejected as " + e.reason();
    return new RpcFailure(Reason.UNAVAILABLE, false, what, e);
  }

  @Override
  public boolean isAnswered() {
    return frames.isEmpty();
  }

  @Override
  public boolean awaitsLargeFrame() {
    return frames.stream()
        .anyMatch(frame -> frame.stream().mapToInt(Sent::messages).sum() > Wire.SAFE_FRAME_ITEMS);
  }

  @Override
  public List<PendingSign> unanswered() {
    List<PendingSign> items = new ArrayList<>();
    for (List<Sent> frame : frames) {
      for (Sent sent : frame) {
        if (sent instanceof Alone alone) {
          items.add(alone.item);
        } else if (sent instanceof Together together) {
          items.addAll(together.items);
        } else if (sent instanceof Piece piece && piece.last) {
          items.add(piece.item);
        }
      }
    }
    return items;
  }
}
