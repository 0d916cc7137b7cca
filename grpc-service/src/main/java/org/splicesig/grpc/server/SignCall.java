package org.splicesig.grpc.server;

import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.StatusException;
import org.splicesig.proto.v1.SignItem;
import org.splicesig.proto.v1.SignRequest;

/** Sign and SignStream, whose messages differ only in name. */
final class SignCall extends OrderedCall<SignRequest, EncodedSignResponse> {
  /** Covers a queued item, its result, and a long path with one splice, but not the seal. */
  private static final int ITEM_BYTES = 1400;

  /** The same for each part of a list, whose bundle may have two such paths and is copied once. */
  private static final int PART_BYTES = 2 * ITEM_BYTES;

  /** Covers a listed message's digest, its salt, and its two nodes in the batch's tree. */
  private static final int LISTED_BYTES = 128;

  /** Charged for each request, so that empty requests cannot pile up without limit. */
  private static final int REQUEST_BYTES = 256;

  SignCall(SharedState shared, ServerCall<byte[], EncodedSignResponse> call, Metadata headers) {
    super(shared, call, headers, SignRequest.parser());
  }

  @Override
  void authorize(Caller caller) throws StatusException {
    requireMaySign(caller);
  }

  @Override
  MemoryBudget.Cost cost(SignRequest request) {
    long messages = 0;
    long bytes = REQUEST_BYTES;
    String name = null;
    NamedKey key = null;
    for (SignItem item : request.getItemsList()) {
      if (!item.getKey().equals(name)) {
        name = item.getKey();
        key = shared.keys.find(name);
      }
      int ofKey = key == null ? 0 : key.signatureBytes(!item.getStream().isEmpty());
      int count = ItemDecoder.count(item.getList());
      messages += count;
      bytes += 2L * (item.getId().length() + item.getStream().length());
      if (item.hasList()) {
        long parts = key == null ? 1 : key.parts(count);
        bytes += parts * (PART_BYTES + 2L * ofKey) + (long) count * LISTED_BYTES;
        bytes += ItemDecoder.contextBytes(item.getList());
      } else {
        bytes += ITEM_BYTES + ofKey;
      }
    }
    return new MemoryBudget.Cost(messages, bytes);
  }

  @Override
  RequestResults<EncodedSignResponse> submit(
      SignRequest request, Caller caller, MemoryBudget.Cost cost) {
    return new SignFrame(shared, caller, request.getItemsList()).submit(this, cost);
  }
}
