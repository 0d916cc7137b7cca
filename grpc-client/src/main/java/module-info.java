/** The client of the gRPC service. */
@SuppressWarnings("module") // The modules named below are built after this one.
module org.splicesig.grpc.client {
  requires transitive org.splicesig.verify;
  requires transitive io.grpc;
  requires static com.google.errorprone.annotations;
  requires io.grpc.netty;
  requires io.grpc.protobuf;
  requires io.grpc.stub;
  requires io.netty.common;
  requires io.netty.handler;
  requires org.splicesig.proto;

  exports org.splicesig.grpc;
  exports org.splicesig.grpc.client to
      org.splicesig.cosign,
      org.splicesig.threshold;
  exports org.splicesig.grpc.wire to
      org.splicesig.cosign,
      org.splicesig.grpc,
      org.splicesig.threshold;
}
