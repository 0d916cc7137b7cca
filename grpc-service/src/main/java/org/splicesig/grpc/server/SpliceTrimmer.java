package org.splicesig.grpc.server;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.splicesig.proto.v1.SignResponse;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.Signature;

/**
 * Leaves splices out of a response's signatures when that makes it fit a stock gRPC client.
 *
 * <p>Splices can add 11 kB to a signature, and a client cannot know beforehand how many it will
 * get. A signature is valid without them, so a client need only allow for the size with no splices.
 * Refusing the request instead would break clients that have raised their limit, which the server
 * cannot see.
 */
final class SpliceTrimmer {
  /** The largest message that gRPC's clients receive by default. */
  static final int STOCK_LIMIT_BYTES = 4 << 20;

  /** A stream's signatures under one head all have the same splices. */
  private record Group(ByteString head, @Nullable String stream) {}

  private SpliceTrimmer() {}

  /**
   * Returns the results with as many splices as fit. They are unchanged if they would not fit even
   * with none, since only a client with a higher limit can then have asked for them.
   *
   * @param streams the stream of each result's item
   */
  static List<SignResult> fit(List<SignResult> results, @Nullable String[] streams) {
    long excess = -STOCK_LIMIT_BYTES;
    for (SignResult result : results) {
      excess += size(result); // Protobuf remembers it, and needs it anyway.
    }
    if (excess <= 0) {
      return results;
    }
    List<SignResult> trimmed = new ArrayList<>(results);
    // Repeats go first: a receiver of the whole stream needs only one copy of each splice.
    for (boolean keepOneCopy : new boolean[] {true, false}) {
      Set<Group> seen = new HashSet<>();
      for (int i = 0; i < trimmed.size() && excess > 0; i++) {
        SignResult result = trimmed.get(i);
        if (streams[i] == null || !result.hasSignature()) {
          continue;
        }
        Signature signature = parse(result.getSignature());
        if (!keepOneCopy || !seen.add(new Group(signature.getHead(), streams[i]))) {
          ByteString bare = signature.toBuilder().clearSplices().build().toByteString();
          trimmed.set(i, result.toBuilder().setSignature(bare).build());
          excess -= size(result) - size(trimmed.get(i));
        }
      }
    }
    return excess <= 0 ? trimmed : results;
  }

  private static int size(SignResult result) {
    return CodedOutputStream.computeMessageSize(SignResponse.RESULTS_FIELD_NUMBER, result);
  }

  private static Signature parse(ByteString signature) {
    try {
      return Signature.parseFrom(signature);
    } catch (InvalidProtocolBufferException e) {
      throw new AssertionError("the queue made a malformed signature", e);
    }
  }
}
