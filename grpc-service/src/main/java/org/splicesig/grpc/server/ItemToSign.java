package org.splicesig.grpc.server;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.splicesig.proto.v1.SignItem;
import org.splicesig.proto.v1.SignRequest;

/**
 * An item of a request to sign. Neighbours mostly differ only in their content and id, so they
 * share one parse of their other fields, which would otherwise cost as much as hashing them.
 *
 * @param content the message or its digest, or null if it has neither
 * @param rest its key, stream, context and list. Nothing else may be read from it
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record ItemToSign(byte @Nullable [] content, boolean isDigest, String id, SignItem rest) {
  private static final int ITEM_TAG = tag(SignRequest.ITEMS_FIELD_NUMBER);
  private static final int MESSAGE_TAG = tag(SignItem.MESSAGE_FIELD_NUMBER);
  private static final int DIGEST_TAG = tag(SignItem.DIGEST_FIELD_NUMBER);
  private static final int ID_TAG = tag(SignItem.ID_FIELD_NUMBER);

  private static int tag(int field) {
    return field << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
  }

  /** Gives the same items as protobuf's parser. They share the frame's array. */
  static List<ItemToSign> parse(byte[] frame) throws IOException {
    Reader reader = new Reader(frame);
    List<ItemToSign> items = new ArrayList<>();
    for (int tag; (tag = reader.in.readTag()) != 0; ) {
      if (tag == ITEM_TAG) {
        items.add(reader.item());
      } else {
        reader.in.skipField(tag);
      }
    }
    return items;
  }

  static ItemToSign of(SignItem item) {
    byte[] content =
        item.hasMessage() || item.hasDigest()
            ? (item.hasDigest() ? item.getDigest() : item.getMessage()).toByteArray()
            : null;
    return new ItemToSign(content, item.hasDigest(), item.getId(), item);
  }

  private static final class Reader {
    private final byte[] frame;
    private final CodedInputStream in;

    // What was last between an item's content and its id, and where.
    private SignItem rest = SignItem.getDefaultInstance();
    private int restFrom;
    private int restTo;

    Reader(byte[] frame) {
      this.frame = frame;
      in = CodedInputStream.newInstance(frame);
    }

    ItemToSign item() throws IOException {
      int length = in.readRawVarint32();
      int start = in.getTotalBytesRead();
      int outer = in.pushLimit(length);
      ItemToSign item = inUsualOrder();
      in.skipRawBytes(in.getBytesUntilLimit());
      in.popLimit(outer);
      return item != null ? item : of(parse(start, start + length));
    }

    /** Returns null unless the item begins with its only content, and ends with any id. */
    private @Nullable ItemToSign inUsualOrder() throws IOException {
      int first = in.readTag();
      if (first != MESSAGE_TAG && first != DIGEST_TAG) {
        return null;
      }
      byte[] content = in.readByteArray();
      int from = in.getTotalBytesRead();
      int to = from;
      int tag;
      for (; (tag = in.readTag()) != 0 && tag != ID_TAG; to = in.getTotalBytesRead()) {
        in.skipField(tag);
      }
      String id = tag == 0 ? "" : in.readStringRequireUtf8();
      if (!Arrays.equals(frame, from, to, frame, restFrom, restTo)) {
        rest = parse(from, to);
        restFrom = from;
        restTo = to;
      }
      return in.isAtEnd() && rest.getContentCase() == SignItem.ContentCase.CONTENT_NOT_SET
          ? new ItemToSign(content, first == DIGEST_TAG, id, rest)
          : null;
    }

    private SignItem parse(int from, int to) throws IOException {
      return RequestParser.aliasing(SignItem.parser(), frame, from, to - from);
    }
  }
}
