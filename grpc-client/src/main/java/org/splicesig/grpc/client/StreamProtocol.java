package org.splicesig.grpc.client;

import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusException;
import java.util.Collection;
import java.util.List;

/**
 * Encodes and decodes one stream's frames, and tracks its unanswered items. Not thread-safe.
 *
 * @param <I> the items
 * @param <Q> a frame sent
 * @param <R> a frame received
 */
interface StreamProtocol<I, Q, R> {
  interface Answers<I> {
    void decide(ItemOutcome<?> outcome);

    void fault(I item, RpcFailure fault);
  }

  MethodDescriptor<Q, R> method();

  /** Returns the frame that submits some items, and then forces some that have been submitted. */
  Q write(List<I> items, List<I> forced);

  /** Answers items, or throws and answers none if the frame does not fit what was sent. */
  void read(R frame, Answers<I> answers) throws StatusException;

  /** Returns a view of the unanswered items. */
  Collection<I> unanswered();

  static StatusException violation(String what) {
    return Status.INTERNAL.withDescription("the server sent " + what).asException();
  }
}
