package org.splicesig.grpc.client;

import static com.google.protobuf.UnsafeByteOperations.unsafeWrap;

import io.grpc.MethodDescriptor;
import io.grpc.StatusException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import org.splicesig.RejectedException;
import org.splicesig.SignException.Reason;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.internal.HashChecker;
import org.splicesig.proto.v1.SignItem;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.SignStreamRequest;
import org.splicesig.proto.v1.SignStreamResponse;

/** SignStream, where frames and their items are answered in order. */
final class SignProtocol
    implements StreamProtocol<PendingSign, SignStreamRequest, SignStreamResponse> {
  private final String key;
  private final Queue<PendingSign> unanswered = new ArrayDeque<>();
  private final Queue<Integer> frameSizes = new ArrayDeque<>();
  private final HashChecker hashes = new HashChecker();

  SignProtocol(String key) {
    this.key = key;
  }

  @Override
  public MethodDescriptor<SignStreamRequest, SignStreamResponse> method() {
    return Methods.SIGN_STREAM;
  }

  @Override
  public SignStreamRequest write(List<PendingSign> items, List<PendingSign> forced) {
    SignStreamRequest.Builder frame = SignStreamRequest.newBuilder();
    for (PendingSign item : items) {
      SignItem.Builder sent =
          SignItem.newBuilder()
              .setDigest(unsafeWrap(item.message.digest()))
              .setKey(key)
              .setStream(item.stream);
      byte[] context = item.message.context();
      frame.addItems(context.length == 0 ? sent : sent.setRawContext(unsafeWrap(context)));
    }
    unanswered.addAll(items);
    frameSizes.add(items.size());
    return frame.build();
  }

  @Override
  public void read(SignStreamResponse frame, Answers<PendingSign> answers) throws StatusException {
    int expected = frameSizes.isEmpty() ? 0 : frameSizes.remove();
    if (frame.getResultsCount() != expected) {
      throw StreamProtocol.violation(
          frame.getResultsCount() + " results for " + expected + " items");
    }
    for (SignResult result : frame.getResultsList()) {
      PendingSign item = unanswered.remove();
      if (result.hasError()) {
        answers.fault(item, RpcFailure.of(result.getError()));
      } else {
        answers.decide(check(item, result.getSignature().toByteArray()));
      }
    }
  }

  /** Checks that the signature's hashes match the item's message. The seal is not checked. */
  private ItemOutcome<byte[]> check(PendingSign item, byte[] signature) {
    try {
      hashes.check(item.message, signature);
      return new ItemOutcome<>(item, signature, null);
    } catch (RejectedException e) {
      String what = "the server sent a signature that would be rejected as " + e.reason();
      return item.failed(new RpcFailure(Reason.UNAVAILABLE, false, what, e));
    }
  }

  @Override
  public Collection<PendingSign> unanswered() {
    return unanswered;
  }
}
