/** The gRPC service and its client. */
module org.splicesig.grpc {
  requires transitive org.splicesig.verify;
  requires io.grpc;
  requires io.grpc.netty;
  requires io.grpc.protobuf;
  requires io.grpc.services;
  requires io.grpc.stub;
  requires io.netty.buffer;
  requires io.netty.common;
  requires io.netty.handler;
  requires java.naming;
  requires jdk.httpserver;
  requires micrometer.core;
  requires micrometer.registry.prometheus;
  requires org.splicesig.proto;

  uses org.splicesig.keys.SealerPlugin;
}
