package org.splicesig.grpc.server;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.sign.SignedRun;
import org.splicesig.proto.v1.ErrorCode;
import org.splicesig.proto.v1.ItemError;

/** The signatures and bundles that one request is waiting for. */
final class SignResults extends RequestResults<EncodedSignResponse> {
  /** What a client must be allowed to use, for as long as its items wait. */
  record Rights(NamedKey key, List<ByteString> contexts) {}

  /**
   * Items that are signed or fail together.
   *
   * @param items their places in the request
   * @param key null if they named none that exists
   * @param signed puts their results in the response, if the future has succeeded
   */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Piece(
      int[] items,
      int messages,
      @Nullable NamedKey key,
      List<ByteString> contexts,
      CompletableFuture<?> future,
      Consumer<EncodedSignResponse> signed) {}

  private final Call<?, ?> call;
  private final String[] ids;
  private final List<Piece> pieces = new ArrayList<>(1);

  SignResults(Call<?, ?> call, MemoryBudget.Cost cost, int items) {
    super(cost);
    this.call = call;
    ids = new String[items];
  }

  void setId(int item, String id) {
    ids[item] = id;
  }

  void addRefused(List<Integer> items, int messages, @Nullable NamedKey key, ItemException why) {
    add(
        new Piece(
            pack(items),
            messages,
            key,
            List.of(),
            CompletableFuture.failedFuture(why),
            response -> {}));
  }

  void addBundle(int item, int messages, Rights rights, CompletableFuture<byte[]> bundle) {
    add(
        new Piece(
            new int[] {item},
            messages,
            rights.key,
            rights.contexts,
            bundle,
            response -> response.setBundle(item, bundle.join())));
  }

  void addRun(List<Integer> items, Rights rights, CompletableFuture<SignedRun> run) {
    int[] places = pack(items);
    add(
        new Piece(
            places,
            places.length,
            rights.key,
            rights.contexts,
            run,
            response -> response.setSignatures(places, run.join())));
  }

  private static int[] pack(List<Integer> items) {
    int[] places = new int[items.size()];
    for (int i = 0; i < places.length; i++) {
      places[i] = items.get(i);
    }
    return places;
  }

  private void add(Piece piece) {
    pieces.add(piece);
    expect(piece.future);
  }

  @Override
  void dropForbidden(Caller caller) {
    for (Piece piece : pieces) {
      if (piece.key != null && !caller.mayUseKey(piece.key.name)) {
        piece.future.completeExceptionally(ItemException.keyDenied());
      } else if (!piece.contexts.stream().allMatch(caller::mayUseContext)) {
        piece.future.completeExceptionally(ItemException.contextDenied());
      }
    }
  }

  @Override
  EncodedSignResponse response() {
    EncodedSignResponse response = new EncodedSignResponse(ids);
    for (Piece piece : pieces) {
      Throwable failure = ResultEncoder.failure(piece.future);
      if (failure == null) {
        piece.signed.accept(response);
        continue;
      }
      ItemError error = ResultEncoder.error(failure);
      response.setError(piece.items, error);
      // Here, and not on arrival, since a reload can deny an item that is already queued.
      if (error.getCode() == ErrorCode.ERROR_CODE_PERMISSION_DENIED) {
        call.noteDenied(piece.key, piece.messages, error.getMessage());
      }
    }
    response.finish();
    return response;
  }
}
