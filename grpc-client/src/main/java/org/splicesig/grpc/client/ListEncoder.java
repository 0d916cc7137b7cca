package org.splicesig.grpc.client;

import static com.google.protobuf.UnsafeByteOperations.unsafeWrap;
import static org.splicesig.grpc.wire.Wire.DIGEST_BYTES;

import com.google.protobuf.ByteString;
import java.util.Arrays;
import java.util.function.Consumer;
import org.splicesig.Message;
import org.splicesig.MessageList;
import org.splicesig.proto.v1.ListedMessages;

/** Puts a list on the wire, as packed digests. */
final class ListEncoder {
  private static final int MOST_BYTES = DIGEST_BYTES + Message.MAX_CONTEXT_BYTES;

  private ListEncoder() {}

  /** If the messages have one context, {@code shared} is given it for the item. */
  static ListedMessages encode(MessageList list, boolean oneContext, Consumer<ByteString> shared) {
    byte[] digests = new byte[list.size() * DIGEST_BYTES];
    byte[] one = new byte[MOST_BYTES];
    for (int i = 0; i < list.size(); i++) {
      list.copyTo(i, one, 0);
      System.arraycopy(one, 0, digests, i * DIGEST_BYTES, DIGEST_BYTES);
    }
    ListedMessages.Builder encoded = ListedMessages.newBuilder().setDigests(unsafeWrap(digests));
    if (oneContext) {
      shared.accept(unsafeWrap(list.get(0).context()));
    } else {
      list.forEach(message -> encoded.addContexts(unsafeWrap(message.context())));
    }
    return encoded.build();
  }

  static boolean hasOneContext(MessageList list) {
    byte[] first = new byte[MOST_BYTES];
    byte[] next = new byte[MOST_BYTES];
    int end = list.copyTo(0, first, 0);
    for (int i = 1; i < list.size(); i++) {
      if (!Arrays.equals(first, DIGEST_BYTES, end, next, DIGEST_BYTES, list.copyTo(i, next, 0))) {
        return false;
      }
    }
    return true;
  }
}
