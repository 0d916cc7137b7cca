package org.splicesig.grpc.server;

import com.google.protobuf.ByteString;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.StatusException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.splicesig.proto.v1.ErrorCode;
import org.splicesig.proto.v1.ItemError;
import org.splicesig.proto.v1.SignItem;
import org.splicesig.proto.v1.SignRequest;
import org.splicesig.proto.v1.SignResult;

/**
 * Sign and SignStream, whose messages differ only in name.
 *
 * @param <R> the response
 */
final class SignCall<R> extends OrderedCall<SignRequest, SignResult, R> {
  /** Covers a queued item, its result, and a long path with one splice, but not the seal. */
  private static final int ITEM_BYTES = 1400;

  /** Charged for each request, so that empty requests cannot pile up without limit. */
  private static final int REQUEST_BYTES = 256;

  /** The key and stream of each of a request's items, or null where it has none. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Targets(@Nullable NamedKey[] keys, @Nullable String[] streams) {}

  private final Function<List<SignResult>, R> response;

  /** Of the requests not yet answered, in order. */
  private final Queue<Targets> unanswered = new ArrayDeque<>(2);

  // A call never changes its client, so the scope is the same throughout.
  private String lastStream = "";
  private @Nullable String lastScoped;

  SignCall(
      SharedState shared,
      ServerCall<byte[], R> call,
      Metadata headers,
      Function<List<SignResult>, R> response) {
    super(shared, call, headers, SignRequest.parser());
    this.response = response;
  }

  @Override
  void authorize(Caller caller) throws StatusException {
    requireMaySign(caller);
  }

  @Override
  MemoryBudget.Cost cost(SignRequest request) {
    long bytes = REQUEST_BYTES;
    for (SignItem item : request.getItemsList()) {
      NamedKey key = shared.keys.find(item.getKey());
      bytes +=
          ITEM_BYTES
              + (key == null ? 0 : key.signatureBytes(!item.getStream().isEmpty()))
              + 2L * (item.getId().length() + item.getStream().length());
    }
    return new MemoryBudget.Cost(request.getItemsCount(), bytes);
  }

  @Override
  RequestResults<byte[], SignResult> submit(
      SignRequest request, Caller caller, MemoryBudget.Cost cost) {
    RequestResults<byte[], SignResult> answer = new RequestResults<>(cost, ResultEncoder::signed);
    int count = request.getItemsCount();
    Targets targets = new Targets(new NamedKey[count], new String[count]);
    unanswered.add(targets);
    for (int i = 0; i < count; i++) {
      SignItem item = request.getItems(i);
      try {
        ItemDecoder.name("an id", item.getId());
        targets.streams[i] = scoped(ItemDecoder.name("a stream's name", item.getStream()), caller);
        NamedKey key = shared.keys.usableBy(caller, item.getKey());
        targets.keys[i] = key;
        answer.add(item.getId(), sign(item, key, targets.streams[i], caller, answer));
      } catch (ItemException e) {
        targets.keys[i] = shared.keys.find(item.getKey());
        answer.add(item.getId(), CompletableFuture.failedFuture(e));
      }
    }
    return answer;
  }

  private CompletableFuture<byte[]> sign(
      SignItem item,
      NamedKey key,
      @Nullable String stream,
      Caller caller,
      RequestResults<?, ?> answer)
      throws ItemException {
    ByteString context = ItemDecoder.context(item);
    if (!caller.mayUseContext(context)) {
      throw ItemException.contextDenied();
    }
    answer.needs(key.name, context);
    return key.sign(ItemDecoder.message(item, shared.limits), stream);
  }

  /** A run of one stream's items shares one string, which the queue then looks up once. */
  private @Nullable String scoped(String stream, Caller caller) {
    if (!stream.equals(lastStream)) {
      lastStream = stream;
      lastScoped = stream.isEmpty() ? null : caller.scope(stream);
    }
    return lastScoped;
  }

  @Override
  R response(List<SignResult> results) {
    Targets targets = unanswered.remove();
    // Here, and not on arrival, since a reload can deny an item that is already queued.
    for (int i = 0; i < results.size(); i++) {
      SignResult result = results.get(i);
      if (result.hasError()
          && result.getError().getCode() == ErrorCode.ERROR_CODE_PERMISSION_DENIED) {
        noteDenied(targets.keys[i], result.getError().getMessage());
      }
    }
    return response.apply(SpliceTrimmer.fit(results, targets.streams));
  }

  @Override
  ItemError error(SignResult result) {
    return result.getError();
  }
}
