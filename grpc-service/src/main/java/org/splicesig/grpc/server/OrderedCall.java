package org.splicesig.grpc.server;

import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.util.ArrayDeque;
import java.util.Queue;
import org.splicesig.proto.v1.ItemError;

/**
 * A call that answers each request with one response, in order.
 *
 * @param <Q> the request
 * @param <R> the response
 */
abstract class OrderedCall<Q, R> extends Call<Q, R> {
  private final Queue<RequestResults<R>> answers = new ArrayDeque<>(2);

  OrderedCall(
      SharedState shared,
      ServerCall<byte[], R> call,
      Metadata headers,
      RequestParser.Decoder<Q> parser) {
    super(shared, call, headers, parser);
  }

  abstract RequestResults<R> submit(Q request, Caller caller, MemoryBudget.Cost cost);

  @Override
  final void accept(Q request, Caller caller, MemoryBudget.Cost cost) {
    RequestResults<R> answer = submit(request, caller, cost);
    answers.add(answer);
    answer.whenDone(this::flushSoon);
  }

  @Override
  final void sendReady() {
    while (!answers.isEmpty() && answers.element().isDone() && canSend()) {
      RequestResults<R> answer = answers.remove();
      ItemError overload = isStream() ? null : answer.overload();
      if (overload != null) {
        close(Status.RESOURCE_EXHAUSTED.withDescription(overload.getMessage()));
      } else {
        send(answer.response(), answer.cost);
      }
    }
  }

  @Override
  final void dropForbidden(Caller caller) {
    answers.forEach(answer -> answer.dropForbidden(caller));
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
