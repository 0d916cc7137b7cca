package org.splicesig.grpc.server;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import com.google.protobuf.UnsafeByteOperations;
import com.google.protobuf.WireFormat;
import io.grpc.KnownLength;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusException;
import io.grpc.StatusRuntimeException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.proto.v1.ListedMessages;
import org.splicesig.proto.v1.SignItem;

/**
 * Counts a request's fields before parsing it. Otherwise 4 MB of empty items would become 100 MB of
 * objects before any limit applied.
 */
final class RequestParser {
  // These stand for frames that could not be inflated. If a marshaller throws, gRPC logs an error
  // and ends the call as UNKNOWN, without the answers that it still owes.
  private static final byte[] TOO_LARGE = new byte[0];
  private static final byte[] CORRUPT = new byte[0];

  /** Leaves a request as its bytes, for {@link #parse}. */
  static final MethodDescriptor.Marshaller<byte[]> RAW =
      new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(byte[] frame) {
          return new ByteArrayInputStream(frame);
        }

        @Override
        public byte[] parse(InputStream in) {
          try {
            if (in instanceof KnownLength) {
              byte[] frame = new byte[in.available()];
              in.readNBytes(frame, 0, frame.length);
              return frame;
            }
            return in.readAllBytes();
          } catch (StatusRuntimeException overLimit) {
            return TOO_LARGE;
          } catch (IOException e) {
            return CORRUPT;
          }
        }
      };

  /** Every request has its items in field 1, and no list in a field past 7. */
  private static final int ITEMS = 1;

  /** An item to sign has its list in the same field as an item to verify. */
  private static final int LIST_TAG =
      SignItem.LIST_FIELD_NUMBER << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;

  private static final int DIGESTS_TAG =
      ListedMessages.DIGESTS_FIELD_NUMBER << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;

  private static final int FIELDS = 8;
  private static final int FIELDS_PER_ITEM = 16;

  private RequestParser() {}

  /** Parses a frame whose fields have been counted. */
  interface Decoder<T> {
    T decode(byte[] frame) throws IOException;
  }

  static <T> Decoder<T> decoder(Parser<T> parser) {
    return frame -> aliasing(parser, frame, 0, frame.length);
  }

  /** The result shares the frame's array. */
  static <T> T aliasing(Parser<T> parser, byte[] frame, int at, int length) throws IOException {
    CodedInputStream in = UnsafeByteOperations.unsafeWrap(frame, at, length).newCodedInput();
    in.enableAliasing(true);
    return parser.parseFrom(in);
  }

  static <T> T parse(Decoder<T> decoder, byte[] frame, int maxItems) throws StatusException {
    if (frame == TOO_LARGE) {
      throw Status.RESOURCE_EXHAUSTED
          .withDescription("the request inflates to more than this server's limit; split it")
          .asException();
    }
    if (frame == CORRUPT) {
      throw invalid("the request cannot be decompressed");
    }
    try {
      count(frame, maxItems);
      return decoder.decode(frame);
    } catch (IOException e) {
      throw invalid("the request is not a valid protobuf message of this method's type");
    }
  }

  private static void count(byte[] frame, int maxItems) throws IOException, StatusException {
    CodedInputStream in = CodedInputStream.newInstance(frame);
    int[] counts = new int[FIELDS + 1];
    // Only tags can be this numerous. Allow for a safe frame whose items all have the most tags.
    long fieldsLeft =
        Math.max(
            (long) maxItems * FIELDS_PER_ITEM,
            Wire.SAFE_FRAME_ITEMS * (Wire.MAX_TAGS + FIELDS_PER_ITEM));
    long messages = 0;
    for (int tag; (tag = in.readTag()) != 0; ) {
      int field = Math.min(WireFormat.getTagFieldNumber(tag), FIELDS);
      if (++counts[field] > maxItems) {
        throw invalid("a request has at most " + maxItems + " items, ids or tags; split it");
      }
      if (field != ITEMS
          || WireFormat.getTagWireType(tag) != WireFormat.WIRETYPE_LENGTH_DELIMITED) {
        skip(in, tag);
        continue;
      }
      int outer = in.pushLimit(in.readRawVarint32());
      long listed = 0;
      for (int inner; (inner = in.readTag()) != 0; ) {
        if (--fieldsLeft < 0) {
          throw invalid("the request's items have too many tags in all; split it");
        }
        if (inner == LIST_TAG) {
          listed += countList(in);
        } else {
          skip(in, inner);
        }
      }
      in.popLimit(outer);
      messages += Math.max(1, listed);
      if (messages > maxItems) {
        throw invalid(
            "a request has at most " + maxItems + " messages, counting those in lists; split it");
      }
    }
  }

  /** Returns a list's number of messages, or of its other fields if those are more. */
  private static long countList(CodedInputStream in) throws IOException {
    int outer = in.pushLimit(in.readRawVarint32());
    long messages = 0;
    long others = 0;
    for (int tag; (tag = in.readTag()) != 0; ) {
      if (tag == DIGESTS_TAG) {
        int bytes = in.readRawVarint32();
        in.skipRawBytes(bytes);
        messages += Math.max(1, bytes / Wire.DIGEST_BYTES);
        continue;
      }
      skip(in, tag);
      if (WireFormat.getTagFieldNumber(tag) == ListedMessages.MESSAGES_FIELD_NUMBER) {
        messages++;
      } else {
        others++;
      }
    }
    in.popLimit(outer);
    return Math.max(messages, others);
  }

  /** No version of the schema has groups, and what is inside one would go uncounted. */
  private static void skip(CodedInputStream in, int tag) throws IOException {
    if (WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_START_GROUP || !in.skipField(tag)) {
      throw new InvalidProtocolBufferException("a group");
    }
  }

  private static StatusException invalid(String why) {
    return Status.INVALID_ARGUMENT.withDescription(why).asException();
  }
}
