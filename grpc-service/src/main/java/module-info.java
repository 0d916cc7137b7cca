/** The gRPC service and its client. */
@SuppressWarnings("module") // The modules named below are built after this one.
module org.splicesig.grpc {
  requires transitive org.splicesig.verify;
  requires transitive io.grpc;
  requires io.grpc.netty;
  requires io.grpc.protobuf;
  requires io.grpc.services;
  requires io.grpc.stub;
  requires io.netty.buffer;
  requires io.netty.codec;
  requires io.netty.codec.http;
  requires io.netty.codec.http2;
  requires io.netty.common;
  requires io.netty.handler;
  requires io.netty.transport;
  requires java.naming;
  requires micrometer.core;
  requires micrometer.registry.prometheus;
  requires org.bouncycastle.provider;
  requires org.splicesig.proto;
  requires org.yaml.snakeyaml;

  exports org.splicesig.grpc;
  exports org.splicesig.grpc.addon to
      org.splicesig.cosign,
      org.splicesig.threshold;
  exports org.splicesig.grpc.client to
      org.splicesig.cosign,
      org.splicesig.threshold;
  exports org.splicesig.grpc.config to
      org.splicesig.cli;
  exports org.splicesig.grpc.wire to
      org.splicesig.cosign,
      org.splicesig.threshold;

  uses org.splicesig.grpc.addon.Addon;
  uses org.splicesig.keys.SealerPlugin;
}
