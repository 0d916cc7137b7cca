package org.splicesig.grpc.wire;

import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.protobuf.ProtoUtils;
import org.splicesig.proto.v1.ListKeysRequest;
import org.splicesig.proto.v1.ListKeysResponse;
import org.splicesig.proto.v1.SignRequest;
import org.splicesig.proto.v1.SignResponse;
import org.splicesig.proto.v1.SignStreamRequest;
import org.splicesig.proto.v1.SignStreamResponse;
import org.splicesig.proto.v1.VerifyRequest;
import org.splicesig.proto.v1.VerifyResponse;
import org.splicesig.proto.v1.VerifyStreamRequest;
import org.splicesig.proto.v1.VerifyStreamResponse;

/**
 * The services' methods. Declaring these few by hand spares the build a native code generator, and
 * a test checks them against the schema.
 */
public final class Methods {
  public static final String SIGNING = "splicesig.v1.SigningService";
  public static final String VERIFICATION = "splicesig.v1.VerificationService";

  public static final MethodDescriptor<SignRequest, SignResponse> SIGN =
      of(
          SIGNING,
          "Sign",
          MethodType.UNARY,
          SignRequest.getDefaultInstance(),
          SignResponse.getDefaultInstance());
  public static final MethodDescriptor<SignStreamRequest, SignStreamResponse> SIGN_STREAM =
      of(
          SIGNING,
          "SignStream",
          MethodType.BIDI_STREAMING,
          SignStreamRequest.getDefaultInstance(),
          SignStreamResponse.getDefaultInstance());
  public static final MethodDescriptor<ListKeysRequest, ListKeysResponse> LIST_KEYS =
      of(
          SIGNING,
          "ListKeys",
          MethodType.UNARY,
          ListKeysRequest.getDefaultInstance(),
          ListKeysResponse.getDefaultInstance());
  public static final MethodDescriptor<VerifyRequest, VerifyResponse> VERIFY =
      of(
          VERIFICATION,
          "Verify",
          MethodType.UNARY,
          VerifyRequest.getDefaultInstance(),
          VerifyResponse.getDefaultInstance());
  public static final MethodDescriptor<VerifyStreamRequest, VerifyStreamResponse> VERIFY_STREAM =
      of(
          VERIFICATION,
          "VerifyStream",
          MethodType.BIDI_STREAMING,
          VerifyStreamRequest.getDefaultInstance(),
          VerifyStreamResponse.getDefaultInstance());

  private Methods() {}

  public static <Q extends com.google.protobuf.Message, R extends com.google.protobuf.Message>
      MethodDescriptor<Q, R> of(
          String service, String name, MethodType type, Q request, R response) {
    return MethodDescriptor.newBuilder(
            ProtoUtils.marshaller(request), ProtoUtils.marshaller(response))
        .setFullMethodName(MethodDescriptor.generateFullMethodName(service, name))
        .setType(type)
        .build();
  }
}
