package org.splicesig.grpc.server;

import com.google.protobuf.Parser;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.splicesig.proto.v1.ErrorCode;
import org.splicesig.proto.v1.ItemError;

/**
 * A call that answers each request with one response, in order.
 *
 * @param <Q> the request
 * @param <T> an item's result
 * @param <R> the response
 */
abstract class OrderedCall<Q, T, R> extends Call<Q, R> {
  private final Queue<RequestResults<?, T>> answers = new ArrayDeque<>(2);

  OrderedCall(SharedState shared, ServerCall<byte[], R> call, Metadata headers, Parser<Q> parser) {
    super(shared, call, headers, parser);
  }

  abstract RequestResults<?, T> submit(Q request, Caller caller, MemoryBudget.Cost cost);

  abstract R response(List<T> results);

  abstract ItemError error(T result);

  @Override
  final void accept(Q request, Caller caller, MemoryBudget.Cost cost) {
    RequestResults<?, T> answer = submit(request, caller, cost);
    answers.add(answer);
    answer.whenDone(() -> run(this::flush));
  }

  @Override
  final void sendReady() {
    while (!answers.isEmpty() && answers.element().isDone() && canSend()) {
      RequestResults<?, T> answer = answers.remove();
      List<T> results = answer.results();
      if (!isStream() && allOverloaded(results)) {
        close(Status.RESOURCE_EXHAUSTED.withDescription(error(results.get(0)).getMessage()));
      } else {
        send(response(results), answer.cost);
      }
    }
  }

  @Override
  final void dropForbidden(Caller caller) {
    answers.forEach(answer -> answer.dropForbidden(caller));
  }

  private boolean allOverloaded(List<T> results) {
    for (T result : results) {
      if (error(result).getCode() != ErrorCode.ERROR_CODE_OVERLOADED) {
        return false;
      }
    }
    return !results.isEmpty();
  }

  @Override
  final boolean isAnswered() {
    return answers.isEmpty();
  }

  @Override
  final void abandon() {
    answers.forEach(RequestResults::cancel);
    answers.clear();
  }
}
