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

    /** Notes that pieces of an item, with this many messages in all, have been answered. */
    void progress(I item, int messages);
  }

  MethodDescriptor<Q, R> method();

  /**
   * Returns frames that submit some items, and then force some that have been submitted. A list of
   * over {@code longestList} messages is cut into pieces, each in another frame.
   */
  List<Q> write(List<I> items, List<I> forced, int longestList);

  /** Answers items, or throws and answers none if the frame does not fit what was sent. */
  void read(R frame, Answers<I> answers) throws StatusException;

  boolean isAnswered();

  /** Returns whether an unanswered frame has more messages than every server allows. */
  default boolean awaitsLargeFrame() {
    return false;
  }

  /** Returns a new list of the unanswered items. */
  List<I> unanswered();

  static StatusException violation(String what) {
    return Status.INTERNAL.withDescription("the server sent " + what).asException();
  }
}
