package org.splicesig.internal;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;

/** Combines the futures of a list's pieces into the list's one future. */
public final class Futures {
  private Futures() {}

  /**
   * Returns a future of all the values, combined. It fails with the first failure, unwrapped. Just
   * before it fails or its caller completes it, the pieces are cancelled.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The callbacks pass every failure on.
  public static <T, R> CompletableFuture<R> all(
      List<? extends CompletableFuture<T>> pieces, Function<List<T>, R> combine) {
    Whole<R> whole = new Whole<>(pieces);
    AtomicInteger left = new AtomicInteger(pieces.size());
    for (CompletableFuture<T> piece : pieces) {
      piece.whenComplete(
          (value, failure) -> {
            try {
              if (failure == null && left.decrementAndGet() == 0) {
                whole.complete(
                    combine.apply(pieces.stream().<T>map(CompletableFuture::join).toList()));
              } else if (failure != null && whole.cancelPieces()) {
                whole.completeExceptionally(PluginCalls.unwrap(failure));
              }
            } catch (RuntimeException | Error e) {
              whole.completeExceptionally(PluginCalls.unwrap(e));
            }
          });
    }
    return whole;
  }

  /** Cancels its pieces before its callbacks run, so that one which resubmits finds room. */
  private static final class Whole<R> extends CompletableFuture<R> {
    private final AtomicReference<List<? extends CompletableFuture<?>>> pieces;

    Whole(List<? extends CompletableFuture<?>> pieces) {
      this.pieces = new AtomicReference<>(pieces);
    }

    /** Returns true to the first caller, which must then complete this future. */
    boolean cancelPieces() {
      List<? extends CompletableFuture<?>> taken = pieces.getAndSet(List.of());
      taken.forEach(piece -> piece.cancel(false));
      return !taken.isEmpty();
    }

    @Override
    public boolean complete(R value) {
      cancelPieces();
      return super.complete(value);
    }

    @Override
    public boolean completeExceptionally(Throwable failure) {
      Objects.requireNonNull(failure);
      cancelPieces();
      return super.completeExceptionally(failure);
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
      cancelPieces();
      return super.cancel(mayInterruptIfRunning);
    }
  }
}
