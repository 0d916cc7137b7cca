package org.splicesig.threshold.net;

import io.grpc.MethodDescriptor;
import io.grpc.Status;
import org.splicesig.grpc.addon.MemberChannels;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.proto.v1.DeliverRequest;
import org.splicesig.proto.v1.DeliverResponse;
import org.splicesig.proto.v1.DescribeRequest;
import org.splicesig.proto.v1.DescribeResponse;
import org.splicesig.proto.v1.GreetRequest;
import org.splicesig.proto.v1.GreetResponse;
import org.splicesig.proto.v1.SignHeadRequest;
import org.splicesig.proto.v1.SignHeadResponse;
import org.splicesig.threshold.protocol.Frame;

/** The methods of {@code threshold.proto}. */
public final class ThresholdRpc {
  static final String SERVICE = "splicesig.v1.ThresholdService";

  public static final MethodDescriptor<GreetRequest, GreetResponse> GREET =
      unary("Greet", GreetRequest.getDefaultInstance(), GreetResponse.getDefaultInstance());
  public static final MethodDescriptor<DeliverRequest, DeliverResponse> DELIVER =
      unary("Deliver", DeliverRequest.getDefaultInstance(), DeliverResponse.getDefaultInstance());
  public static final MethodDescriptor<DescribeRequest, DescribeResponse> DESCRIBE =
      unary(
          "Describe", DescribeRequest.getDefaultInstance(), DescribeResponse.getDefaultInstance());
  public static final MethodDescriptor<SignHeadRequest, SignHeadResponse> SIGN_HEAD =
      unary(
          "SignHead", SignHeadRequest.getDefaultInstance(), SignHeadResponse.getDefaultInstance());

  public static final System.Logger LOG = System.getLogger("org.splicesig.threshold");

  private ThresholdRpc() {}

  private static <Q extends com.google.protobuf.Message, R extends com.google.protobuf.Message>
      MethodDescriptor<Q, R> unary(String name, Q request, R response) {
    MethodDescriptor<Q, R> method =
        Methods.of(SERVICE, name, MethodDescriptor.MethodType.UNARY, request, response);
    return method.toBuilder().setRequestMarshaller(new KnownFieldsMarshaller<>(request)).build();
  }

  static int requestBytes(MethodDescriptor<?, ?> method) {
    // A proposal may have a whole epoch's entries.
    return method == SIGN_HEAD ? 1 << 20 : 1024 + (method == DELIVER ? Frame.MAX_BODY_BYTES : 0);
  }

  /** Says why a call failed, in words that an operator can act on. */
  public static String describe(Throwable failure) {
    if (MemberChannels.status(failure).getCode() == Status.Code.DEADLINE_EXCEEDED) {
      return "no answer in time";
    }
    String words = MemberChannels.describe(failure);
    return words.contains("certificate_unknown") ? "its roster does not have this identity" : words;
  }
}
