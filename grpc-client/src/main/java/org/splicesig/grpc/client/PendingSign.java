package org.splicesig.grpc.client;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.splicesig.Message;
import org.splicesig.MessageList;
import org.splicesig.grpc.wire.Wire;

/** A message or a list to sign. */
abstract sealed class PendingSign extends PendingItem<byte[]> {
  /** The stream name as sent to the server, or empty for none. */
  final String stream;

  private PendingSign(int messages, long bytes, String stream, int routeByte) {
    super(messages, routeByte, bytes + 3L * stream.length());
    this.stream = stream;
    urgent = true;
  }

  @Override
  final Exception failure(RpcFailure fault) {
    return fault.unsigned();
  }

  /** One message, whose result is its signature. */
  static final class OfMessage extends PendingSign {
    final Message message;

    OfMessage(Message message, String stream, int routeByte) {
      super(1, message.context().length, stream, routeByte);
      this.message = message;
    }
  }

  /** A list, which goes in pieces if it is too long for a frame. Its result is its bundle. */
  static final class OfList extends PendingSign {
    private static final MessageList NONE = MessageList.of(List.of());

    MessageList list;

    // The bundles of its leading pieces, and their messages, which are never sent again.
    List<byte[]> bundles = new ArrayList<>(1);
    int signed;

    /** Why a piece of the present attempt failed. The attempt ends with its last piece. */
    @Nullable RpcFailure pieceFault;

    OfList(MessageList list, String stream, int routeByte) {
      super(list.size(), bytesOf(list), stream, routeByte);
      this.list = list;
    }

    /** Counts a context for each message only if they differ. */
    private static long bytesOf(MessageList list) {
      int contexts = ListEncoder.hasOneContext(list) ? 1 : list.size();
      return (long) list.size() * Wire.DIGEST_BYTES + contexts * (Message.MAX_CONTEXT_BYTES + 32L);
    }

    @Override
    int messagesToSend() {
      return messages - signed;
    }

    @Override
    void markDecided() {
      super.markDecided();
      list = NONE;
      bundles = List.of();
    }
  }
}
