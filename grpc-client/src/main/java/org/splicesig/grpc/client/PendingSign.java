package org.splicesig.grpc.client;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.splicesig.Bundle;
import org.splicesig.Message;
import org.splicesig.MessageList;
import org.splicesig.MessageRange;
import org.splicesig.RejectedException;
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
    final boolean oneContext;

    /** Why a piece of the present attempt failed. The attempt ends with its last piece. */
    @Nullable RpcFailure pieceFault;

    // The pieces that are signed, which are never sent again. A bundle's key is its first message.
    private NavigableMap<Integer, byte[]> bundles = new TreeMap<>();
    private BitSet signed = new BitSet(0);
    private int signedMessages;
    private long bundleBytes;

    OfList(MessageList list, String stream, int routeByte) {
      this(list, ListEncoder.hasOneContext(list), stream, routeByte);
    }

    private OfList(MessageList list, boolean oneContext, String stream, int routeByte) {
      super(list.size(), bytesOf(list, oneContext ? 1 : list.size()), stream, routeByte);
      this.list = list;
      this.oneContext = oneContext;
    }

    private static long bytesOf(MessageList list, int contexts) {
      return (long) list.size() * Wire.DIGEST_BYTES + contexts * (Message.MAX_CONTEXT_BYTES + 32L);
    }

    /** Returns the messages that have yet to be signed, in pieces no longer than this. */
    List<MessageRange> unsignedPieces(int longest) {
      List<MessageRange> pieces = new ArrayList<>(1);
      for (int from = signed.nextClearBit(0); from < messages; ) {
        int nextSigned = signed.nextSetBit(from);
        int end = nextSigned < 0 ? messages : nextSigned;
        for (; from < end; from += longest) {
          pieces.add(new MessageRange(from, Math.min(end, from + longest)));
        }
        from = signed.nextClearBit(end);
      }
      return pieces;
    }

    /** Takes a piece's bundle, and returns how many of the list's messages are now signed. */
    int addSigned(MessageRange piece, byte[] bundle) {
      if (!decided) {
        bundles.put(piece.from(), bundle);
        signed.set(piece.from(), piece.to());
        bundleBytes += bundle.length;
      }
      signedMessages += piece.size();
      return signedMessages;
    }

    /** Returns its outcome once every piece is signed, or as soon as they are too large to join. */
    @Nullable ItemOutcome<byte[]> outcome() {
      if (bundleBytes > Bundle.MAX_BYTES) {
        String why = "the list has too many batches for a bundle of 64 MiB; use shorter lists";
        return new ItemOutcome<>(this, null, new IllegalArgumentException(why));
      }
      if (decided || signedMessages < messages) {
        return null;
      }
      List<byte[]> all = List.copyOf(bundles.values());
      try {
        return new ItemOutcome<>(this, all.size() == 1 ? all.get(0) : Bundle.join(all), null);
      } catch (RejectedException e) {
        throw new AssertionError("each piece's bundle has been checked", e);
      }
    }

    @Override
    int messagesToSend() {
      return messages - signedMessages;
    }

    @Override
    void markDecided() {
      super.markDecided();
      list = NONE;
      bundles = Collections.emptyNavigableMap();
      signed = new BitSet(0);
    }
  }
}
