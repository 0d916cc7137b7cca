package org.splicesig.cosign.stamp;

import com.google.protobuf.Descriptors.ServiceDescriptor;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.proto.v1.SubmitRootRequest;
import org.splicesig.proto.v1.SubmitRootResponse;
import org.splicesig.proto.v1.TimestampRequest;
import org.splicesig.proto.v1.TimestampResponse;
import org.splicesig.proto.v1.TimestampingProto;

/** The gRPC method descriptors of TimestampService. */
public final class StampMethods {
  public static final ServiceDescriptor SERVICE =
      TimestampingProto.getDescriptor().findServiceByName("TimestampService");

  public static final MethodDescriptor<TimestampRequest, TimestampResponse> TIMESTAMP =
      Methods.of(
          SERVICE.getFullName(),
          "Timestamp",
          MethodType.UNARY,
          TimestampRequest.getDefaultInstance(),
          TimestampResponse.getDefaultInstance());

  public static final MethodDescriptor<SubmitRootRequest, SubmitRootResponse> SUBMIT_ROOT =
      Methods.of(
          SERVICE.getFullName(),
          "SubmitRoot",
          MethodType.UNARY,
          SubmitRootRequest.getDefaultInstance(),
          SubmitRootResponse.getDefaultInstance());

  private StampMethods() {}
}
