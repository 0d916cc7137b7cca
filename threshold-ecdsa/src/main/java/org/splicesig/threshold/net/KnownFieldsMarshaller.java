package org.splicesig.threshold.net;

import com.google.protobuf.DiscardUnknownFieldsParser;
import com.google.protobuf.Message;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.protobuf.ProtoUtils;
import java.io.IOException;
import java.io.InputStream;

/** Parses requests without their unknown fields, which a caller could use to take up memory. */
final class KnownFieldsMarshaller<Q extends Message> implements MethodDescriptor.Marshaller<Q> {
  private final MethodDescriptor.Marshaller<Q> usual;
  private final com.google.protobuf.Parser<Q> parser;

  @SuppressWarnings("unchecked") // A message's parser is for its own type.
  KnownFieldsMarshaller(Q prototype) {
    usual = ProtoUtils.marshaller(prototype);
    parser =
        DiscardUnknownFieldsParser.wrap(
            (com.google.protobuf.Parser<Q>) prototype.getParserForType());
  }

  @Override
  public InputStream stream(Q request) {
    return usual.stream(request);
  }

  @Override
  public Q parse(InputStream in) {
    try {
      return parser.parseFrom(in.readAllBytes());
    } catch (IOException e) {
      throw Status.INVALID_ARGUMENT
          .withDescription("the request cannot be read")
          .asRuntimeException();
    }
  }
}
