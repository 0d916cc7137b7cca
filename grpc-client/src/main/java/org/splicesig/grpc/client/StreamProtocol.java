package org.splicesig.grpc.client;

import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusException;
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

    /** Notes an answer to a piece of an item. */
    void progress();
  }

  MethodDescriptor<Q, R> method();

  /**
   * Returns the frame that submits some items, and then forces some that have been submitted. A
   * list of over {@code longestList} messages is cut into pieces, and needs further frames before
   * that.
   */
  List<Q> write(List<I> items, List<I> forced, int longestList);

  /** Answers items, or throws and answers none if the frame does not fit what was sent. */
  void read(R frame, Answers<I> answers) throws StatusException;

  boolean isAnswered();

  /** Returns a new list of the unanswered items. */
  List<I> unanswered();

  static StatusException violation(String what) {
    return Status.INTERNAL.withDescription("the server sent " + what).asException();
  }
}
