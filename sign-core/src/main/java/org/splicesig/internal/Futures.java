package org.splicesig.internal;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** Combines the futures of a list's pieces into the list's one future. */
public final class Futures {
  private Futures() {}

  /**
   * Returns a future of all the values, combined. It fails with the first failure, unwrapped. Once
   * it has failed or its caller has completed it, the pieces are cancelled.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The callbacks pass every failure on.
  public static <T, R> CompletableFuture<R> all(
      List<? extends CompletableFuture<T>> pieces, Function<List<T>, R> combine) {
    CompletableFuture<R> whole = new CompletableFuture<>();
    whole.whenComplete((value, failure) -> pieces.forEach(piece -> piece.cancel(false)));
    AtomicInteger left = new AtomicInteger(pieces.size());
    for (CompletableFuture<T> piece : pieces) {
      piece.whenComplete(
          (value, failure) -> {
            try {
              if (failure != null) {
                whole.completeExceptionally(PluginCalls.unwrap(failure));
              } else if (left.decrementAndGet() == 0) {
                whole.complete(
                    combine.apply(pieces.stream().<T>map(CompletableFuture::join).toList()));
              }
            } catch (RuntimeException | Error e) {
              whole.completeExceptionally(PluginCalls.unwrap(e));
            }
          });
    }
    return whole;
  }
}
