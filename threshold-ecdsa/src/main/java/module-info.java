/** Groups that seal batches with threshold ECDSA. Experimental and unaudited. */
module org.splicesig.threshold {
  requires transitive org.splicesig.core;
  requires io.grpc.netty;
  requires io.grpc.protobuf;
  requires io.netty.handler;
  requires org.bouncycastle.provider;
  requires org.splicesig.group;
  requires org.splicesig.grpc;
  requires org.splicesig.proto;

  exports org.splicesig.threshold;

  provides org.splicesig.grpc.addon.Addon with
      org.splicesig.threshold.addon.ThresholdAddon;
  provides org.splicesig.internal.keyfile.FileKind.Provider with
      org.splicesig.threshold.store.ThresholdFiles;
}
